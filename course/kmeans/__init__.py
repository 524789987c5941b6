"""Data, pictures and sliders for the deer k-means lesson."""
