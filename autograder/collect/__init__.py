"""Bring a download from Canvas or Moodle, or a plain folder, into submitted/."""

from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from autograder.collect.summary import Collected
    from autograder.model.folder import CourseFolder


def collect(
    course: "CourseFolder", assignment: str, path: Path, worksheet: Path | None = None
) -> "Collected":
    """`worksheet` is Moodle's, which adds lasting student ids and the times of submission."""
    from autograder.collect.gather import gather  # late, so that reading receipts stays light

    course.settings.check_assignments(course.assignments())
    with course.lock:
        return gather(course, assignment, path, worksheet)
