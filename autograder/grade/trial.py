"""The instructor's own solution goes first. If it cannot pass here, a student's 0 means nothing."""

import builtins
import contextlib
from collections.abc import Generator
from typing import Any

from autograder.errors import FieldlabError
from autograder.grade.plan import Graded, Job, Plan
from autograder.grade.pool import grade_all

Doubts = dict[tuple[str, str], FieldlabError]  # by notebook and test, until a student passes it

# Besides ImportError and OSError: errors that come from where the code runs, not from what it says.
ENVIRONMENT_ERRORS = {"URLError", "gaierror", "OperationalError", "MemoryError"}


def grade_after_trial(
    plan: Plan, confined: bool, jobs: list[Job]
) -> Generator[tuple[Job, Graded], None, None]:
    """Holds all results back until each test is known to be passable."""
    trial = Job("", {sheet.name: sheet.solution for sheet in plan.sheets})
    doubts: Doubts | None = None
    held, passed = [], set()
    with contextlib.closing(grade_all(plan, confined, [trial, *jobs] if jobs else [])) as results:
        for job, graded in results:
            if job is trial:
                doubts = _doubts(plan, graded)
            else:
                held.append((job, graded))
                passed |= {(o.notebook, o.cell) for o in graded.result.outcomes if o.score}
            if doubts is not None and passed >= doubts.keys():
                yield from held
                held.clear()
    if held and doubts:
        raise next(doubt for test, doubt in doubts.items() if test not in passed)


def _doubts(plan: Plan, graded: Graded) -> Doubts:
    """An ordinary course need not keep working solutions, so there only some faults count."""
    if graded.result.failure:
        raise FieldlabError(f"Nothing was graded. With your own solution: {graded.result.failure}")
    doubts = {}
    for sheet in plan.sheets:
        doubt = None
        for position, reply in graded.replies[sheet.name].items():
            if "error" not in reply and not reply.get("stopped"):
                continue
            cell = sheet.solution[position]
            # Where students replace a file, the solution may well be running with its stub.
            if sheet.master.has_referee or (_is_environment(reply) and not plan.replaceable):
                doubt = doubt or FieldlabError(
                    f"Nothing was graded, because your own solution fails in {sheet.name}.ipynb, "
                    f"cell {cell.name or position + 1}: {describe(reply)}\n"
                    "Graded code has no network, and sees only the installed packages and the "
                    "assignment's folder. Correct the notebook, or put what it needs there."
                )
            if doubt and cell.is_test and sheet.master.has_referee:
                raise doubt
            if doubt and cell.is_test and cell.points:
                doubts[sheet.name, cell.name] = doubt
    return doubts


def describe(reply: dict[str, Any]) -> str:
    if error := reply.get("error"):
        return reply.get("stopped") or f"{error['type']}: {error['message']}"
    return reply.get("stopped") or reply.get("feedback", {}).get("hint", "")


def _is_environment(reply: dict[str, Any]) -> bool:
    name = reply.get("error", {}).get("type", "")
    is_builtin = issubclass(getattr(builtins, name, object), ImportError | OSError)
    return bool(reply.get("stopped")) or is_builtin or name in ENVIRONMENT_ERRORS
