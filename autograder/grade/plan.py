"""Everything that grading an assignment depends on, as plain data for the workers."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from autograder.cells import Cell, Notebook
from autograder.limits import Limits
from autograder.questions import Question
from autograder.results import Result


@dataclass(frozen=True)
class Sheet:
    """One notebook of the assignment. The three versions have the same cells."""

    name: str
    released: Notebook
    master: Notebook  # with the hidden tests
    solution: list[Cell]  # the release with the instructor's answers
    questions: list[Question]
    answer_names: list[str]  # what the answers are meant to define


@dataclass(frozen=True)
class Plan:
    root: Path
    sheets: list[Sheet]
    files: dict[str, Path]  # data and helper modules, by their path from the notebook
    replaceable: list[str]  # those of `files` for which the student's own version counts
    course_package: Path | None
    limits: Limits
    fingerprint: str


@dataclass(frozen=True)
class Job:
    """A submission to grade: a folder, or notebooks that need no repair."""

    student: str
    work: Path | dict[str, list[Cell]]
    target: Path | None = None  # its folder in autograded/; without one, replies are returned


@dataclass(frozen=True)
class Graded:
    result: Result
    replies: dict[str, dict[int, dict[str, Any]]] = field(default_factory=dict)  # by notebook, cell
    crashed: bool = False  # the grader itself did, so another try may go better
