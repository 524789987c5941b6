"""Finds where the fault is, by a small change that makes the answer right on every input."""

import ast
import contextlib
from collections.abc import Callable, Iterator
from dataclasses import replace

from ..judge import Verdict
from ..own_code import OwnCode
from . import crashes, edits, relations
from .budget import Budget, changeable, rounds_for
from .edits import Edit
from .inquiry import Inquiry, found

# In calls that the reference makes, each about a microsecond: counted, so that any machine agrees.
MOST_WORK = 45_000
WORK_PER_NODE, WORK_PER_CALL, WORK_PER_ROUND = 2, 20, 2
HINTS = {
    "notebook variable": (
        "`{code}` in {line}, is a variable of the notebook. Your function has to work with what "
        "it is given: use its argument."
    ),
    "brackets": "`{code}` in {line}, is a method. It does its work only with brackets after it.",
    "not a copy": (
        "In {line}, `{name}` is not a copy. It is a second name for `{code}`, so a change to one "
        "changes both."
    ),
    "return in loop": "The `return` in {line}, is inside the loop, and ends it too early.",
    "outdent": "Look at the indentation of {line}. It runs inside the block above it.",
    "indent": "Look at the indentation of {line}. It runs only after the block above it.",
    "reset": "{Line}, is inside the loop, so it starts afresh in every round.",
    "result dropped": "{Line}, works out a new value, but does not keep it.",
    "keys compared": "`{code}` in {line}, compares the dictionary's keys, and not their values.",
    "gives None": "The method in {line}, changes its list and gives back `None`, which you keep.",
}


def by_pattern(inquiry: Inquiry) -> Verdict | None:
    code = changeable(inquiry.function)
    if not (code and (edit := _search(inquiry, code, edits.patterns, MOST_WORK // 3))):
        return None
    line, text = code.quote(edit.about.lineno), ast.unparse(edit.about)
    words = {"line": line, "Line": "L" + line[1:], "code": text, "name": edit.name}
    return found(edit.kind, HINTS[edit.kind].format(**words))


def by_small_change(inquiry: Inquiry) -> Verdict | None:
    code = changeable(inquiry.function)
    if not (code and (edit := _search(inquiry, code, edits.small_changes, MOST_WORK))):
        return None
    text = ast.get_source_segment("".join(code.lines), edit.about) or ""
    is_part = edit.kind != "line" and len(text) < 50 and "\n" not in text
    where = f"Look at `{text}` in" if is_part else "Look at"
    hint = f"{where} {code.quote(edit.about.lineno)}: one small change there makes it right."
    if symptom := crashes.any_error(inquiry) or relations.symptom(inquiry):
        is_same_line = symptom.error and symptom.error.line == edit.about.lineno
        return symptom if is_same_line else replace(symptom, hint=f"{symptom.hint} {hint}")
    return found(f"fault at {text[:50]}", hint)


def _search(
    inquiry: Inquiry, code: OwnCode, propose: Callable[[OwnCode], Iterator[Edit]], most_work: int
) -> Edit | None:
    check = inquiry.check
    budget = Budget(code, rounds=rounds_for(check))
    compiling, work = WORK_PER_NODE * len(code.nodes(ast.expr, ast.stmt)) + 50, 0
    # A case that has refuted one change tends to refute the next.
    order = sorted(range(len(check.cases)), key=lambda c: (c not in inquiry.wrong, check.work[c]))
    for edit in propose(code):
        if work + WORK_PER_ROUND * budget.spent > most_work:
            return None
        work += compiling
        with (
            contextlib.suppress(SyntaxError, ValueError, TypeError),
            edit.applied(),
            code.swapped_in(**budget.names),
        ):
            for case in order:
                budget.renew()
                work += check.work[case] + WORK_PER_CALL
                if not inquiry.is_right_on(case):
                    order.insert(0, order.pop(order.index(case)))
                    break
            else:
                return edit
    return None
