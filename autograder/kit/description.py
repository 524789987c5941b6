"""A task as data, for the release, the audit and the simulated class."""

from dataclasses import dataclass
from typing import Any

from autograder.kit.student.checking.records import Record


class BadTask(Exception):
    """A task is described wrongly. The message is for its author."""


@dataclass(frozen=True)
class WrongSource(Record):
    name: str
    source: str
    hint: str = ""
    is_refused: bool = False  # even by a check that has no key


@dataclass(frozen=True)
class Description(Record):
    graded: Any  # the visible check in each edition, encoded for checks.json
    practice: Any
    solution: str
    variants: list[str]  # other right ways
    mistakes: list[WrongSource]
    slips: list[WrongSource]  # wrong answers that any task of this kind invites

    @property
    def has_verdict(self) -> bool:
        """Whether a graded release says right or wrong."""
        return self.graded == self.practice
