"""The first of a scaffold's named steps that goes wrong.

A step is blamed only if the rest of the student's own code is right once it has our value for that
step. So another right way to a step, such as `x - X` for `X - x`, is not.
"""

import ast
import copy
from collections import Counter
from typing import Any

from ..compare import plain, same
from ..judge import Verdict
from ..own_code import OwnCode, blocks, statement_at, target_names
from . import relations
from .budget import Budget, changeable, rounds_for
from .inquiry import Inquiry, found

MOST_VALUES = 60  # of one step in one example; beyond that it is not followed
Values = dict[str, list[Any]]  # each value that a step takes, in order


class Tracer:
    """Adds itself to the tree, after each assignment to a step. Swap that in with `names`."""

    def __init__(self, code: OwnCode, steps: list[str]) -> None:
        self.names = {"__step__": self._step}
        self.begin({})
        for _, _, block in blocks(code.tree):
            traced = []
            for statement in block:
                traced.append(statement)
                for name in (n for n in target_names(statement) if n in steps):
                    call = f"{name} = __step__({name!r}, {statement.lineno}, {name})"
                    traced.append(statement_at(call, statement))
            block[:] = traced

    def begin(self, injected: Values) -> None:
        self._injected, self._counts = injected, Counter[str]()
        self.taken: list[tuple[str, int, int, Any]] = []  # name, its nth value, line, value

    def _step(self, name: str, line: int, value: Any) -> Any:
        number = self._counts[name]
        self._counts[name] += 1
        if number < len(self._injected.get(name, [])):
            return copy.deepcopy(self._injected[name][number])
        if not self._injected and number <= MOST_VALUES:
            is_data = isinstance(value, list | tuple | dict | set) or hasattr(value, "shape")
            self.taken.append((name, number, line, copy.deepcopy(value) if is_data else value))
        return value


def first_wrong_step(inquiry: Inquiry) -> Verdict | None:
    check, code = inquiry.check, changeable(inquiry.function)
    cases = [case for case in inquiry.wrong if case < len(check.steps)][:3]
    if not (code and cases and check.steps[cases[0]]):
        return None
    names = list(check.steps[cases[0]])
    if not any(name in names for s in code.nodes(ast.stmt) for name in target_names(s)):
        return None
    tracer = Tracer(code, names)
    budget = Budget(code, rounds=rounds_for(check))

    def is_right_with(case: int, steps: list[str]) -> bool:
        budget.renew()
        tracer.begin({name: check.steps[case].get(name, []) for name in steps})
        return inquiry.is_right_on(case)

    with code.swapped_in(**tracer.names, **budget.names):
        taken = {}
        for case in cases:
            is_right_with(case, [])
            taken[case] = tracer.taken
        wrong = {
            case: _first_differences(taken[case], check.steps[case], inquiry) for case in cases
        }
        suspects = list(dict.fromkeys(name for case in cases for name in wrong[case]))
        trials = [[name] for name in suspects] + [suspects[:n] for n in range(2, len(suspects) + 1)]
        fix = next((t for t in trials if all(is_right_with(case, t) for case in cases)), None)
        if fix:  # each of those that remain is needed
            for name in fix[:-1]:
                fewer = [other for other in fix if other != name]
                fix = fewer if all(is_right_with(case, fewer) for case in cases) else fix
    # One that has only been started, as in `total = 0`, is not yet right.
    met, ours = Counter(name for name, *_ in taken[cases[0]]), check.steps[cases[0]]
    right = [n for n in met if n not in suspects and met[n] >= len(ours.get(n, [])) > 0]
    if fix:
        return _blame(inquiry, code, fix[0], wrong, _before(fix[0], right, taken[cases[0]]))
    counts = [Counter(name for name, *_ in taken[case]) for case in cases]
    is_whole = all(
        count == {n: len(v) for n, v in check.steps[c].items() if v}
        for c, count in zip(cases, counts, strict=True)
    )
    if suspects or not is_whole or inquiry.crashed:
        return None
    return _after_the_steps(inquiry, code, right, cases[0])


def _first_differences(taken: list[Any], ours: Values, inquiry: Inquiry) -> dict[str, Any]:
    """By step, in the order in which they go wrong: the line, their value and ours."""
    differences: dict[str, Any] = {}
    for name, number, line, value in taken:
        if name not in differences and number < len(ours.get(name, [])):
            got, want = plain(value), plain(ours[name][number])
            if not same(got, want, inquiry.check.rules):
                differences[name] = line, got, want
    return differences


def _before(step: str, right: list[str], taken: list[Any]) -> list[str]:
    order = list(dict.fromkeys(name for name, *_ in taken))
    return [name for name in right if step not in order or order.index(name) < order.index(step)]


def _blame(
    inquiry: Inquiry, code: OwnCode, step: str, wrong: dict[int, Any], right: list[str]
) -> Verdict:
    cases = [case for case in wrong if step in wrong[case]]
    line = wrong[cases[0]][step][0]
    samples = [
        relations.Sample(got, want, inquiry.check.cases[case])
        for case in cases
        for _, got, want in [wrong[case][step]]
    ]
    how = relations.relation(samples, inquiry.parameters) or relations.form(samples[0])
    start = f"{_are_right(right)} " if right else ""
    if how:
        hint = f"{start}`{step}` {how}: see {code.quote(line)}."
    else:
        hint = f"{start}`{step}` gets a wrong value, in {code.quote(line)}."
    return found(f"wrong step {step}", hint, cases[0])


def _after_the_steps(
    inquiry: Inquiry, code: OwnCode, right: list[str], case: int
) -> Verdict | None:
    """Only where nothing is left but to return."""
    *others, last = (s for s in code.tree.body if not hasattr(s, "is_ours"))
    is_straight = all(
        isinstance(s, ast.Assign) and set(target_names(s)) <= set(right) for s in others
    )
    if not (is_straight and isinstance(last, ast.Return)):
        return None
    symptom = relations.symptom(inquiry)
    hint = f"{_are_right(right)} The fault is in {code.quote(last.lineno)}."
    return found(
        "wrong last step",
        f"{hint} {symptom.hint}" if symptom else hint,
        symptom.case if symptom else case,
    )


def _are_right(names: list[str]) -> str:
    *others, last = (f"`{name}`" for name in names)
    return f"{', '.join(others)} and {last} are right." if others else f"{last} is right."
