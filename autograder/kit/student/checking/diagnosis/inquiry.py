"""What is known of one wrong answer."""

from collections.abc import Iterable
from functools import cached_property
from typing import Any

from ..checks import FunctionCheck
from ..judge import Verdict, is_right, wrong_cases
from ..observe import Attempt, Observation, attempt, fresh
from ..own_code import Function, OwnCode
from ..wording import brief

SHORT_ENOUGH = 200  # characters


class Inquiry:
    def __init__(self, function: Function, check: FunctionCheck, seen: Observation) -> None:
        self.function, self.check, self.seen = function, check, seen
        self.wrong = wrong_cases(check, seen)
        self.crashed = [case for case in self.wrong if seen.attempts[case].error]

    @cached_property
    def code(self) -> OwnCode | None:
        """For reading. What changes the tree takes a copy of its own."""
        return OwnCode.of(self.function)

    @cached_property
    def parameters(self) -> list[str]:
        """As the student has named them."""
        theirs = [argument.arg for argument in self.code.tree.args.args] if self.code else []
        return theirs[: len(self.check.parameters)] + self.check.parameters[len(theirs) :]

    def got(self, case: int) -> Any:
        return self.seen.attempts[case].value

    def smallest(self, cases: Iterable[int]) -> int:
        """The author's examples are the easiest to follow, unless another is far shorter."""
        cases = sorted(cases)
        drawn = [case for case in cases if case >= self.check.examples]  # recorded shortest first
        lengths = {case: len(brief(self.check.cases[case])) for case in [*cases[:8], *drawn[:1]]}
        shortest = min(lengths, key=lengths.__getitem__)
        is_long = lengths[cases[0]] > max(2 * lengths[shortest], SHORT_ENOUGH)
        return shortest if is_long else cases[0]

    def try_on(self, case: int) -> Attempt:
        return attempt(self.function, fresh(self.check.cases[case]), self.check.probe)

    def is_right_on(self, case: int) -> bool:
        """For the function as it is now, which may be a changed copy."""
        return is_right(self.check, case, self.try_on(case))


def found(kind: str, hint: str, case: int | None = None) -> Verdict:
    return Verdict(False, hint, kind=kind, case=case)


def named(mistake: str, hint: str, case: int | None = None) -> Verdict:
    return Verdict(False, hint, mistake, case=case)
