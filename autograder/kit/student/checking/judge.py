"""Turns what a function did into one message, the most basic fault first.

The visible checks and the hidden tests both judge with this, on different inputs.
"""

import re
from dataclasses import dataclass
from typing import Any

from .checks import FunctionCheck
from .compare import Rules, is_table, same, shape
from .errors import Raised
from .observe import Attempt, Observation
from .records import Record
from .values import Opaque
from .wording import kind


@dataclass(frozen=True)
class Verdict(Record):
    passed: bool
    hint: str = ""  # never quotes an input or an output: it is also shown for hidden ones
    mistake: str = ""  # its name, when it is a known one
    case: int | None = None  # the first input that shows the fault
    error: Raised | None = None


def judge(check: FunctionCheck, seen: Observation) -> Verdict:
    attempts = seen.attempts
    wrong = [
        case
        for case, (attempt, accepted) in enumerate(zip(attempts, check.right, strict=True))
        if attempt.error or not any(same(attempt.value, want, check.rules) for want in accepted)
    ]
    if not wrong:
        return _judge_side_effects(check, seen)
    for mistake in check.mistakes:
        if all(_alike(*pair, check.rules) for pair in zip(attempts, mistake.attempts, strict=True)):
            return Verdict(False, mistake.hint, mistake.name, case=wrong[0])
    for case in wrong:
        if error := attempts[case].error:
            return Verdict(False, "Your function stops with an error.", case=case, error=error)
    hint, name = _explain(check, seen, attempts[wrong[0]].value, check.right[wrong[0]][0])
    return Verdict(False, hint, name, case=wrong[0])


def error_signature(error: Raised) -> Raised:
    """What two errors with the same cause have in common."""
    return Raised(error.type, re.sub(r"\d+", "#", error.message)[:60])


def _alike(attempt: Attempt, known: Attempt, rules: Rules) -> bool:
    if attempt.error or known.error:
        return attempt.error is not None and error_signature(attempt.error) == known.error
    if isinstance(known.value, Opaque):
        return kind(attempt.value) == kind(known.value)
    is_same_kind = kind(attempt.value) == kind(known.value)
    return is_same_kind and same(attempt.value, known.value, rules)


def _judge_side_effects(check: FunctionCheck, seen: Observation) -> Verdict:
    if seen.libraries:
        names = ", ".join(f"`{name}`" for name in check.forbidden if name in seen.libraries)
        hint = f"The result is right, but it comes from {names}. Write this one by hand."
        return Verdict(False, hint, "library used instead of own code")
    if seen.changed:
        name = check.parameters[seen.changed[0]]
        hint = (
            f"The result is right, but your function changes the caller's `{name}`. "
            "Work on a copy, or build a new array: `a = a - b` does, `a -= b` does not."
        )
        return Verdict(False, hint, "input changed in place")
    return Verdict(True)


def _explain(check: FunctionCheck, seen: Observation, got: Any, want: Any) -> tuple[str, str]:
    """A hint and a name for faults that any function can have."""
    if got is None and seen.printed:
        hint = "Your function prints its result. Use `return`, so that other code can have it."
        return hint, "print instead of return"
    if got is None:
        return "Your function gives nothing back. Does every path end in `return`?", "no return"
    if all(same(attempt.value, got, check.rules) for attempt in seen.attempts):
        hint = (
            "Your function gives the same result whatever it is given. "
            "Compute it from the arguments, not from fixed numbers or the notebook's variables."
        )
        return hint, "same result for every input"
    if unused := [name for i, name in enumerate(check.parameters) if i in seen.unused]:
        hint = (
            f"Your function never uses its argument `{unused[0]}`. "
            "Is a step missing, or does it read one of the notebook's variables instead?"
        )
        return hint, "argument ignored"
    if kind(got) != kind(want):
        return f"Your function should return {kind(want)}, and returns something else.", ""
    if shape(got) != shape(want):
        return "Your result has the wrong shape. Print `.shape` after each step to see where.", ""
    if is_table(want) or isinstance(want, dict):
        if same(got, want, Rules(False, check.rules.margin)):
            return "Your result holds the right things, but in another order.", "wrong order"
        return "Your result has the right form, but the values or their labels are off.", ""
    return "Your result has the right form, but the values are off.", ""
