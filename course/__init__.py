"""Data, plots, sliders and instant checks for the Fieldlab lessons. No answers live here."""

from course.checking.practice import compare, progress
from course.checking.visible import check, choice, passes

__all__ = ["check", "choice", "compare", "passes", "progress"]
