"""The tasks of the deer regression lesson, one to a module."""
