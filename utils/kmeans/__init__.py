"""The tasks of the deer k-means lesson, one to a module."""
