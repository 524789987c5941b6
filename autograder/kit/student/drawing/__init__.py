"""Figures and sliders, in one style for all lessons."""
