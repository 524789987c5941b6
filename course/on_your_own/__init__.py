"""The checks of each lesson's last, optional task."""
