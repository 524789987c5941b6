"""Turns what a function did into one message, the most basic fault first.

The visible checks and the hidden tests both judge with this, on different inputs.
"""

import re
from dataclasses import dataclass
from typing import Any

from course.checking.compare import kind, same, shape

Data = dict[str, Any]


@dataclass(frozen=True)
class Verdict:
    passed: bool
    hint: str = ""  # never quotes an input or an output: it is also shown for hidden ones
    mistake: str = ""  # its name, when it is a known one
    case: int | None = None  # the first input that shows the fault
    error: Data | None = None


def judge(task: Data, seen: Data) -> Verdict:
    """`task` holds the right outputs and each mistake's; `seen` comes from `observe`."""
    outcomes = seen["outcomes"]
    wrong = [
        case
        for case, (outcome, accepted) in enumerate(zip(outcomes, task["right"], strict=True))
        if "value" not in outcome or not any(same(outcome["value"], want) for want in accepted)
    ]
    if not wrong:
        return _judge_manners(task, seen)
    for mistake in task["mistakes"]:
        if all(map(_alike, outcomes, mistake["outcomes"])):
            return Verdict(False, mistake["hint"], mistake["name"], wrong[0])
    for case in wrong:
        if "error" in outcomes[case]:
            return Verdict(
                False, "Your function stops with an error.", "", case, outcomes[case]["error"]
            )
    hint, name = _explain(task, seen, outcomes[wrong[0]]["value"], task["right"][wrong[0]][0])
    return Verdict(False, hint, name, wrong[0])


def error_signature(error: Data) -> str:
    """What two errors with the same cause have in common."""
    return error["type"] + ": " + re.sub(r"\d+", "#", error["message"])[:60]


def _alike(outcome: Data, known: Data) -> bool:
    if "error" in outcome:
        return error_signature(outcome["error"]) == known.get("error")
    return "value" in known and same(outcome["value"], known["value"])


def _judge_manners(task: Data, seen: Data) -> Verdict:
    if seen["libraries"]:
        names = ", ".join(f"`{name}`" for name in task["forbidden"] if name in seen["libraries"])
        hint = f"The result is right, but it comes from {names}. Write this one by hand."
        return Verdict(False, hint, "library used instead of own code")
    if seen["changed"]:
        name = task["parameters"][seen["changed"][0]]
        hint = (
            f"The result is right, but your function changes the caller's `{name}`. "
            "Work on a copy, or build a new array: `a = a - b` does, `a -= b` does not."
        )
        return Verdict(False, hint, "input changed in place")
    return Verdict(True)


def _explain(task: Data, seen: Data, got: Any, want: Any) -> tuple[str, str]:
    """A hint and a name for faults that any function can have."""
    if got is None and seen["printed"]:
        hint = "Your function prints its result. Use `return`, so that other code can have it."
        return hint, "print instead of return"
    if got is None:
        return "Your function gives nothing back. Does every path end in `return`?", "no return"
    if all(same(outcome["value"], got) for outcome in seen["outcomes"]):
        hint = (
            "Your function gives the same result whatever it is given. "
            "Compute it from the arguments, not from fixed numbers or the notebook's variables."
        )
        return hint, "same result for every input"
    if unused := [name for i, name in enumerate(task["parameters"]) if i in seen["unused"]]:
        hint = (
            f"Your function never uses its argument `{unused[0]}`. "
            "Is a step missing, or does it read one of the notebook's variables instead?"
        )
        return hint, "argument ignored"
    if kind(got) != kind(want):
        return f"Your function should return {kind(want)}, and returns something else.", ""
    if shape(got) != shape(want):
        return "Your result has the wrong shape. Print `.shape` after each step to see where.", ""
    return "Your result has the right form, but the values are off.", ""
