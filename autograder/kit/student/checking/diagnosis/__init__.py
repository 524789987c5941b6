"""Says what is wrong with an answer, from recorded data and the student's own code.

Each sentence is one that the observations bear out.
"""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from .. import values
from ..checks import FunctionCheck
from ..judge import Verdict
from ..observe import Observation, surroundings
from ..own_code import Function
from ..records import parse
from . import conditions, crashes, known, patterns, relations, repairs, steps
from .inquiry import Inquiry

# The surest and most basic first. One message at a time.
EXPLANATIONS: list[Callable[[Inquiry], Verdict | None]] = [
    patterns.unfinished,
    patterns.endless_loop,
    patterns.library_used,
    patterns.right_but_changes_its_input,
    known.catalogued,
    patterns.nothing_returned,
    patterns.fixed_result,
    repairs.by_pattern,
    crashes.misspelt,
    steps.first_wrong_step,
    repairs.by_small_change,
    crashes.any_error,
    patterns.sometimes_nothing_returned,
    patterns.argument_ignored,
    patterns.loop_runs_once,
    patterns.list_changed_while_looped_over,
    relations.symptom,
    conditions.failing_inputs,
    patterns.changes_its_input,
    relations.in_one_example,
]


def diagnose_encoded(
    function: Function, check: str, helpers: dict[str, Function], seen: dict[str, Any]
) -> Verdict:
    """For marking, which encodes the check once for the whole class."""
    decoded = parse(FunctionCheck, values.loads(check))
    return diagnose(function, decoded, helpers, parse(Observation, seen))


def diagnose(
    function: Function, check: FunctionCheck, helpers: dict[str, Function], seen: Observation
) -> Verdict:
    inquiry = Inquiry(function, check, seen)
    with surroundings(function, helpers):
        verdict = next(found for explain in EXPLANATIONS if (found := explain(inquiry)))
    if verdict.case is None and inquiry.wrong:
        verdict = replace(verdict, case=inquiry.smallest(inquiry.wrong))
    return verdict
