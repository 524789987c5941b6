"""A task whose answer is a function."""

import contextlib
import functools
import inspect
import zlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar

import numpy as np

from course.checking.compare import plain
from course.checking.judge import Data, Verdict, error_signature, judge
from course.checking.observe import Function, observe
from utils.tasks.failure import WrongAnswer
from utils.tasks.sources import as_answer, common_slips

F = TypeVar("F", bound=Function)
MOST_CALLS = 200_000  # for one input; right answers make a few hundred
Cases = Sequence[tuple[Any, ...]]


@dataclass(eq=False)
class Task:
    id: str  # of the answer cell
    reference: Function  # named as in the notebook
    examples: Cases  # the arguments that the visible check tries; the easiest to follow first
    inputs: Callable[[np.random.Generator], tuple[Any, ...]]  # draws arguments for the hidden test
    count: int = 10  # hidden inputs
    uses: Sequence["Task"] = ()  # earlier tasks that an answer may call
    forbidden: Sequence[str] = ("sklearn",)  # packages, or functions such as "numpy.polyfit"
    ties: Function | None = None  # lists every right output, where there are several
    probe: Function | None = None  # from `course`: probe(function, *arguments) is what is compared
    mistakes: list[tuple[str, str, Function]] = field(default_factory=list)
    variants: list[Function] = field(default_factory=list)

    def mistake(self, name: str, hint: str) -> Callable[[F], F]:
        def register(wrong: F) -> F:
            self.mistakes.append((name, hint, wrong))
            return wrong

        return register

    def also_right(self, variant: F) -> F:
        self.variants.append(variant)
        return variant

    def grade(self, function: Any) -> None:
        """The hidden test. Raises WrongAnswer unless `function` is right on unseen inputs."""
        if not callable(function):
            hint = f"`{self.name}` is not a function here. Was the name reused for something else?"
            raise WrongAnswer(Verdict(False, hint, "function redefined"), None)
        task = self._hidden
        # Under the referee, `function` is a stand-in, and is observed where it lives.
        apply = getattr(
            function, "apply_at_home", lambda observer, *rest: observer(function, *rest)
        )
        arguments = task["cases"], self.forbidden, task["probe"]
        # Our earlier answers stand in for theirs, so that no mistake is charged twice.
        seen = apply(observe, *arguments, {t.name: t.reference for t in self._earlier()})
        verdict = judge(task, seen)
        if verdict.passed:
            return
        # It may be right together with their own earlier answers, or loop for ever with them.
        with contextlib.suppress(TimeoutError):
            if self.uses and judge(task, apply(observe, *arguments, None, MOST_CALLS)).passed:
                return
        raise WrongAnswer(verdict, _signatures(seen))

    def describe(self) -> Data:
        check = self._record(self.examples)
        check["cases"] = [[_storable(value) for value in case] for case in self.examples]
        slips = common_slips(self.reference, self.examples)
        return {
            "graded": check,
            "practice": check,
            "solution": as_answer(self.reference, self.name),
            "variants": [as_answer(variant, self.name) for variant in self.variants],
            "mistakes": [
                {"name": name, "hint": hint, "source": as_answer(wrong, self.name)}
                for name, hint, wrong in self.mistakes
            ],
            "slips": slips,
        }

    @property
    def name(self) -> str:
        return self.reference.__name__

    @property
    def _probe(self) -> str:
        return f"{self.probe.__module__}:{self.probe.__name__}" if self.probe else ""

    def _earlier(self) -> list["Task"]:
        return [task for used in self.uses for task in [used, *used._earlier()]]

    @functools.cached_property
    def _hidden(self) -> Data:
        rng = np.random.default_rng(zlib.crc32(self.id.encode()))
        return self._record([self.inputs(rng) for _ in range(self.count)])

    def _record(self, cases: Cases) -> Data:
        """Everything that `judge` needs for these inputs, as data."""
        right = []
        for case, outcome in zip(cases, self._outcomes(self.reference, cases), strict=True):
            if "error" in outcome:
                raise RuntimeError(f"The reference of {self.id} fails: {outcome['error']}")
            right.append([outcome["value"], *(plain(self.ties(*case)) if self.ties else [])])
        return {
            "kind": "function",
            "name": self.name,
            "parameters": list(inspect.signature(self.reference).parameters),
            "uses": {task.name: task.id for task in self._earlier()},
            "forbidden": list(self.forbidden),
            "probe": self._probe,
            "cases": cases,
            "right": right,
            "mistakes": [
                {"name": name, "hint": hint, "outcomes": self._outcomes(wrong, cases)}
                for name, hint, wrong in self.mistakes
            ],
        }

    def _outcomes(self, function: Function, cases: Cases) -> list[Data]:
        return _signatures(observe(function, cases, probe=self._probe))


def _signatures(seen: Data) -> list[Data]:
    """Outcomes without the file and line of their errors."""
    return [{"error": error_signature(o["error"])} if "error" in o else o for o in seen["outcomes"]]


def _storable(value: Any) -> Any:
    if isinstance(value, np.ndarray):
        return {"array": value.tolist(), "dtype": value.dtype.str}
    return plain(value)
