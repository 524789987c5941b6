"""The instructor's own solution goes first. If it cannot pass here, a student's 0 means nothing."""

import builtins
from typing import Any

from autograder.errors import FieldlabError
from autograder.grade.plan import Graded, Job, Plan

# Besides ImportError and OSError: errors that come from where the code runs, not from what it says.
ENVIRONMENT_ERRORS = {"URLError", "gaierror", "OperationalError", "MemoryError"}


def solution_job(plan: Plan) -> Job:
    return Job("", {sheet.name: sheet.solution for sheet in plan.sheets})


def require_fair_tests(plan: Plan, graded: Graded) -> None:
    if graded.result.failure:
        raise FieldlabError(f"Nothing was graded. With your own solution: {graded.result.failure}")
    for sheet in plan.sheets:
        replies = graded.replies[sheet.name]
        faults = {
            p: reply for p, reply in replies.items() if "error" in reply or reply.get("stopped")
        }
        if not any(sheet.solution[position].is_test for position in faults):
            continue
        for position, reply in faults.items():
            # An ordinary course need not keep working solutions, so there only some faults count.
            if sheet.master.has_referee or _is_environment(reply):
                raise FieldlabError(
                    f"Nothing was graded, because your own solution fails in {sheet.name}.ipynb, "
                    f"cell {sheet.solution[position].name or position + 1}: {describe(reply)}\n"
                    "Graded code has no network, and sees only the installed packages and the "
                    "assignment's folder. Correct the notebook, or put what it needs there."
                )


def describe(reply: dict[str, Any]) -> str:
    if error := reply.get("error"):
        return reply.get("stopped") or f"{error['type']}: {error['message']}"
    return reply.get("stopped") or reply.get("feedback", {}).get("hint", "")


def _is_environment(reply: dict[str, Any]) -> bool:
    name = reply.get("error", {}).get("type", "")
    is_builtin = issubclass(getattr(builtins, name, object), ImportError | OSError)
    return bool(reply.get("stopped")) or is_builtin or name in ENVIRONMENT_ERRORS
