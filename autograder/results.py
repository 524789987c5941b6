"""What grading finds out, and where a student stands once marks and lateness are added."""

from dataclasses import dataclass, field
from enum import StrEnum


@dataclass(frozen=True)
class OwnError:
    """An error in the student's code, told in words that cannot carry a hidden input."""

    message: str
    line: int = 0
    code: str = ""


@dataclass(frozen=True)
class Answer:
    cell: str
    type: str
    source: str


@dataclass(frozen=True)
class Outcome:
    """How one graded cell went."""

    notebook: str
    cell: str
    score: float | None  # None: a person has to mark it
    answers: list[Answer] = field(default_factory=list)
    blank: bool = False
    mistake: str = ""  # the name of a known mistake
    hint: str = ""
    error: OwnError | None = None
    behaviour: str = ""  # equal for wrong answers that act alike
    answered_again: bool = False  # the answer changed after it was marked by hand


@dataclass(frozen=True)
class Result:
    outcomes: list[Outcome] = field(default_factory=list)
    repairs: list[str] = field(default_factory=list)
    failure: str = ""  # why it could not be graded; then any outcomes are an earlier version's


class Status(StrEnum):
    GRADED = "graded"
    AWAITING_MARKING = "awaiting marking"
    COULD_NOT_GRADE = "could not grade"
    NOT_SUBMITTED = "not submitted"
    NEEDS_GRADING = "needs grading"  # the work or the tests changed since `fieldlab grade`


@dataclass(frozen=True)
class Mark:
    """One question as the gradebook has it now."""

    outcome: Outcome
    title: str
    points: float
    score: float | None  # manual if there is one, extra credit included; None until marked
    comments: list[str] = field(default_factory=list)

    @property
    def is_full(self) -> bool:
        return self.score is not None and self.score >= self.points


@dataclass(frozen=True)
class Standing:
    student: str
    name: str  # empty when unknown
    status: Status
    max_score: float
    score: float | None = None  # after any penalty; final only when the status is GRADED
    penalty: float = 0
    reason: str = ""  # why the status is not GRADED
    lateness: str = ""  # a sentence, when the work was late
    marks: list[Mark] = field(default_factory=list)
    repairs: list[str] = field(default_factory=list)
