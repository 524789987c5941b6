"""Plumbing that knows nothing of courses or grades."""
