"""Data, pictures and sliders for the deer regression lesson."""
