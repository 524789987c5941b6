"""What a check knows of its task: recorded inputs and outputs, and no algorithm."""

from dataclasses import dataclass
from typing import Any

from .compare import Rules
from .observe import Attempt
from .records import Record


@dataclass(frozen=True)
class Mistake(Record):
    name: str
    hint: str


@dataclass(frozen=True)
class RecordedMistake(Mistake):
    attempts: list[Attempt]


@dataclass(frozen=True)
class FunctionCheck(Record):
    name: str
    parameters: list[str]
    earlier: dict[str, str]  # the functions that an answer may call, and the ids of their tasks
    forbidden: list[str]
    probe: str
    rules: Rules
    cases: list[Any]  # each a tuple of arguments
    right: list[list[Any]]  # for each case, every result that is accepted
    mistakes: list[RecordedMistake]


@dataclass(frozen=True)
class ChoiceKey(Record):
    right: list[str]
    why: str
    mistakes: dict[str, Mistake]  # for choosing an option or, if it is right, for leaving it out


@dataclass(frozen=True)
class ChoiceCheck(Record):
    name: str
    several: bool
    options: list[str]
    spellings: list[str]  # sealed, since an author gives most care to those of the right options
    key: ChoiceKey | None  # only the practice edition and the hidden tests have one


@dataclass(frozen=True)
class NumberKey(Record):
    right: float
    why: str
    within: float
    mistakes: dict[float, Mistake]


@dataclass(frozen=True)
class NumberCheck(Record):
    name: str
    key: NumberKey | None


Check = FunctionCheck | ChoiceCheck | NumberCheck
