"""Tasks whose answer is typed as a value. Graded releases get them without the key."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from typing import Any

from course.checking.judge import Data, Verdict
from course.checking.typed import NotUnderstood, judge_typed, understand
from utils.tasks.failure import WrongAnswer


@dataclass(eq=False)
class _Typed(ABC):
    id: str  # of the answer cell
    name: str  # of the variable

    @abstractmethod
    def _task(self) -> Data: ...

    @abstractmethod
    def _answers(self) -> tuple[list[Any], list[tuple[Any, str, str]]]:
        """The right answer in several forms, and each mistake with its name and hint."""

    def grade(self, answer: Any) -> None:
        """The hidden test. Raises WrongAnswer unless `answer` is right."""
        task = self._task()
        try:
            understood = understand(task, answer)
        except NotUnderstood as problem:
            raise WrongAnswer(Verdict(False, str(problem)), None) from None
        if not (verdict := judge_typed(task, understood)).passed:
            raise WrongAnswer(verdict, understood)

    def describe(self) -> Data:
        task = self._task()
        right, wrong = self._answers()
        return {
            "graded": {part: task[part] for part in task if part != "key"},
            "practice": task,
            "solution": f"{self.name} = {right[0]!r}",
            "variants": [f"{self.name} = {answer!r}" for answer in right[1:]],
            "mistakes": [
                {"name": name, "hint": hint, "source": f"{self.name} = {answer!r}"}
                for answer, name, hint in wrong
            ],
            "slips": [],
        }


@dataclass(eq=False)
class Choice(_Typed):
    right: str | list[str]  # a list when several options are to be chosen
    why: str
    # An option, with the name and hint for choosing it or, if it is right, for leaving it out.
    mistakes: dict[str, tuple[str, str]]
    spellings: dict[str, str] = field(default_factory=dict)  # another way to write an option

    def _task(self) -> Data:
        right = [self.right] if isinstance(self.right, str) else self.right
        if isinstance(self.right, list) and not self.mistakes.keys() >= set(right):
            raise ValueError(f"{self.id} needs a mistake for leaving out each right option.")
        return {
            "kind": "choice",
            "name": self.name,
            "several": isinstance(self.right, list),
            "options": sorted({*right, *self.mistakes}),  # sorted, so their order tells nothing
            "spellings": self.spellings,
            "key": {"right": right, "why": self.why, "mistakes": self.mistakes},
        }

    def _answers(self) -> tuple[list[Any], list[tuple[Any, str, str]]]:
        if isinstance(self.right, str):
            wrong = [(option, *mistake) for option, mistake in self.mistakes.items()]
            return [self.right, f" {self.right.upper()} ", [self.right]], wrong
        shouted = tuple(option.upper() for option in reversed(self.right))
        return [self.right, shouted, ", ".join(self.right)], [
            (sorted(set(self.right) ^ {option}), *mistake)
            for option, mistake in self.mistakes.items()
        ]


@dataclass(eq=False)
class Number(_Typed):
    right: float
    why: str
    mistakes: dict[float, tuple[str, str]]  # a wrong number, with its name and hint
    within: float = 0.005

    def _task(self) -> Data:
        key = {"right": self.right, "why": self.why, "within": self.within}
        return {"kind": "number", "name": self.name, "key": key | {"mistakes": self._answers()[1]}}

    def _answers(self) -> tuple[list[Any], list[tuple[Any, str, str]]]:
        right = [self.right, str(self.right), self.right + self.within / 2]
        return right, [(value, *mistake) for value, mistake in self.mistakes.items()]
