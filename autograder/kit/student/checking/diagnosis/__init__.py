"""Says what is wrong with an answer, from recorded data and the student's own code.

Each sentence is one that the observations bear out.
"""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from .. import values
from ..checks import FunctionCheck, RecordedMistake
from ..judge import Verdict, passes
from ..observe import Observation, observe, surroundings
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


def examine(
    function: Function, check: FunctionCheck, helpers: dict[str, Function], **limits: Any
) -> tuple[Observation, Verdict]:
    seen = observe(function, check.cases, check.forbidden, check.probe, helpers, **limits)
    if passes(check, seen):
        return seen, Verdict(True)
    return seen, _diagnose(function, check, helpers, seen)


def examine_encoded(
    function: Function, texts: list[str], helpers: dict[str, Function]
) -> tuple[Observation, Verdict]:
    """For marking, where most answers are right, and need no mistakes or steps decoded."""
    check = parse(FunctionCheck, values.loads(texts[0]))
    seen = observe(function, check.cases, check.forbidden, check.probe, helpers)
    if passes(check, seen):
        return seen, Verdict(True)
    mistakes, recorded = values.loads(texts[1])
    check = replace(check, mistakes=parse(list[RecordedMistake], mistakes), steps=recorded)
    return seen, _diagnose(function, check, helpers, seen)


def _diagnose(
    function: Function, check: FunctionCheck, helpers: dict[str, Function], seen: Observation
) -> Verdict:
    inquiry = Inquiry(function, check, seen)
    with surroundings(function, helpers):
        verdict = next(found for explain in EXPLANATIONS if (found := explain(inquiry)))
    if verdict.case is None and inquiry.wrong:
        verdict = replace(verdict, case=inquiry.smallest(inquiry.wrong))
    return verdict
