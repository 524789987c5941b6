"""A task whose answer is a function."""

import contextlib
import copy
import functools
import inspect
import zlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar

import numpy as np

from autograder.kit.author import lesson
from autograder.kit.author.sources import as_answer, common_slips
from autograder.kit.author.wrong_answer import WrongAnswer
from autograder.kit.description import BadTask, Description, WrongSource
from autograder.kit.student.checking import values
from autograder.kit.student.checking.checks import FunctionCheck, RecordedMistake
from autograder.kit.student.checking.compare import Rules, margin_for, parts_of, plain
from autograder.kit.student.checking.judge import Verdict, error_signature, judge
from autograder.kit.student.checking.observe import Attempt, Function, Observation, observe
from autograder.kit.student.checking.records import parse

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
    uses: Sequence["Task"] = ()  # tasks that an answer may call, besides those above it
    forbidden: Sequence[str] = ("sklearn",)  # packages, or functions such as "numpy.polyfit"
    ties: Function | None = None  # lists every right output, where there are several
    probe: Function | None = None  # from `course`: probe(function, *arguments) is what is compared
    ordered: bool = field(default=False, kw_only=True)  # labelled rows must be in the same order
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
        lesson.graded.append(self.id)
        lesson.passed.discard(self)
        if not callable(function):
            hint = f"`{self.name}` is not a function here. Was the name reused for something else?"
            raise WrongAnswer(Verdict(False, hint, "function redefined"), None)
        home = getattr(function, "__globals__", None)
        earlier = [task for task in self._earlier() if task.reference.__globals__ is not home]
        # Our earlier answers stand in for theirs, so that no mistake is charged twice. Calling
        # ours is slow, so those of theirs that have passed get the first try.
        unproven = [task for task in earlier if task not in lesson.passed]
        called: set[Task] = set()
        for helpers in [unproven] if unproven == earlier else [unproven, earlier]:
            seen = self._observe(function, {t.name: t._stand_in(called) for t in helpers})
            if (verdict := judge(self.hidden, seen)).passed:
                break
        if not (
            verdict.passed or (called.intersection(unproven) and self._fits_their_own(function))
        ):
            raise WrongAnswer(verdict, [a.error or a.value for a in _without_places(seen)])
        if self in lesson.tasks:
            lesson.passed.add(self)

    def _stand_in(self, called: set["Task"]) -> Function:
        def stand_in(*args: Any, **kwargs: Any) -> Any:
            called.add(self)
            return self.reference(*args, **kwargs)

        return stand_in

    def _fits_their_own(self, function: Any) -> bool:
        """It may be right together with their wrong earlier answers, or loop for ever with them."""
        with contextlib.suppress(TimeoutError):
            return judge(self.hidden, self._observe(function, None, MOST_CALLS)).passed
        return False

    def describe(self) -> Description:
        check = values.encode(self._record(self.examples))
        self.hidden  # noqa: B018 - a fault in the hidden inputs has to show at release
        return Description(
            graded=check,
            practice=check,
            solution=as_answer(self.reference, self.name),
            variants=[as_answer(variant, self.name) for variant in self.variants],
            mistakes=[
                WrongSource(name, as_answer(wrong, self.name), hint)
                for name, hint, wrong in self.mistakes
            ],
            slips=common_slips(self.reference, self.examples),
        )

    @property
    def name(self) -> str:
        return self.reference.__name__

    @functools.cached_property
    def hidden(self) -> FunctionCheck:
        rng = np.random.default_rng(zlib.crc32(self.id.encode()))
        return self._record([self.inputs(rng) for _ in range(self.count)])

    @property
    def _probe(self) -> str:
        return f"{self.probe.__module__}:{self.probe.__name__}" if self.probe else ""

    def _earlier(self) -> list["Task"]:
        above = lesson.tasks[: lesson.tasks.index(self)] if self in lesson.tasks else []
        found = [*(task for task in above if isinstance(task, Task)), *self._used()]
        return list({task.name: task for task in found if task.name != self.name}.values())

    def _used(self) -> list["Task"]:
        return [task for used in self.uses for task in [used, *used._used()]]

    def _observe(self, function: Any, *options: Any) -> Observation:
        arguments: Any = self.hidden.cases, list(self.forbidden), self._probe, *options
        # Under the referee, `function` is a stand-in, and is observed where it lives.
        if hasattr(type(function), "call_in_student_process"):
            return parse(Observation, function.call_in_student_process(observe, *arguments))
        return observe(function, *arguments)

    def _record(self, cases: Cases) -> FunctionCheck:
        """Everything that `judge` needs for these inputs."""
        if not cases:
            raise BadTask(f"{self.id} needs at least one example and one hidden input.")
        right = [self._right_results(case) for case in cases]
        return FunctionCheck(
            name=self.name,
            parameters=list(inspect.signature(self.reference).parameters),
            earlier={task.name: task.id for task in self._earlier()},
            forbidden=list(self.forbidden),
            probe=self._probe,
            rules=Rules(self.ordered, margin_for(right)),
            cases=[tuple(case) for case in cases],
            right=right,
            mistakes=[
                RecordedMistake(name, hint, _without_places(observe(wrong, cases, (), self._probe)))
                for name, hint, wrong in self.mistakes
            ],
        )

    def _right_results(self, case: tuple[Any, ...]) -> list[Any]:
        if not isinstance(case, tuple | list):
            raise BadTask(
                f"{self.id}: each example, and what `inputs` returns, has to be a tuple of "
                f"arguments such as `(values,)`, and not a {type(case).__name__}."
            )
        try:
            values.encode(list(case), exact=True)
        except values.Unsupported as error:
            raise BadTask(_unsupported(self, "takes", str(error))) from None
        with lesson.quietly():
            arguments = copy.deepcopy(case)
            call = functools.partial(self.probe, self.reference) if self.probe else self.reference
            results = [plain(call(*arguments))]
            results += plain(self.ties(*copy.deepcopy(case))) if self.ties else []
        for part in parts_of(results):
            if isinstance(part, values.Opaque):
                raise BadTask(_unsupported(self, "returns", part.type_name))
        return results


def _unsupported(task: Task, verb: str, type_name: str) -> str:
    return (
        f"{task.id}: `{task.name}` {verb} a value of type {type_name}, which cannot be compared. "
        "Use numbers, text, dates, arrays, pandas tables or containers of them, or a `probe`."
    )


def _without_places(seen: Observation) -> list[Attempt]:
    return [Attempt(error=error_signature(a.error)) if a.error else a for a in seen.attempts]
