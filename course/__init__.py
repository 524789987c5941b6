"""Data, plots, sliders and instant checks for the Fieldlab lessons. No answers live here.

matplotlib and scikit-learn are imported where they are used: grading draws nothing, and without
`fork` they would cost it two seconds for each student.
"""

from course.checking.practice import compare, progress
from course.checking.visible import check, choice, passes

__all__ = ["check", "choice", "compare", "passes", "progress"]
