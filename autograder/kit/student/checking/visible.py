"""The instant check under each task. It reads recorded outputs and holds no algorithm."""

import ast
import functools
import inspect
import json
import linecache
import os
import sys
import textwrap
from pathlib import Path
from typing import Any

from . import values
from .checks import Check, ChoiceCheck, FunctionCheck, NumberCheck
from .compare import shape
from .judge import judge
from .message import Message
from .observe import Attempt, observe
from .records import parse
from .typed import NotUnderstood, judge_typed, understand
from .wording import brief

Names = dict[str, Any]
RECORDED = Path(__file__).parents[1] / "checks.json"  # written by `fieldlab release`


def check(task_id: str) -> None:
    """Try your answer to a task on small examples, and say what is wrong, if anything."""
    run_by = os.environ.get("NBGRADER_EXECUTION")
    if run_by == "autograde":  # there the hidden test decides
        return
    message = examine(task_id, sys._getframe(1).f_globals)
    message.show()
    if run_by == "validate" and recorded_tasks() and not message.usable:
        raise AssertionError(message.text)  # nbgrader's Validate button notices only errors


def passes(*task_ids: str) -> bool:
    """Whether these tasks are done, so that a cell can use their answers."""
    names = sys._getframe(1).f_globals
    tasks = recorded_tasks()
    waiting = [tasks[i]["name"] for i in task_ids if i in tasks and not examine(i, names).usable]
    if waiting:
        *others, last = (f"`{name}`" for name in waiting)
        needed = f"{', '.join(others)} and {last}" if others else last
        Message("todo", f"This cell uses your {needed}. Run it again when that is done.").show()
    return not waiting


def choice(task_id: str, answer: Any) -> Any:
    """Your typed answer as the check understood it: " K = 3" and 3 give the same."""
    task = recorded_check(task_id)
    return understand(task, answer) if isinstance(task, ChoiceCheck | NumberCheck) else answer


@functools.cache
def recorded_tasks() -> dict[str, Any]:
    """Still encoded: one task's pandas must not be needed for another's check."""
    return json.loads(RECORDED.read_bytes())["checks"] if RECORDED.exists() else {}


def recorded_check(task_id: str) -> Check | None:
    if task_id not in recorded_tasks():
        return None
    return parse(Check, values.loads(json.dumps(recorded_tasks()[task_id])))


def examine(task_id: str, names: Names) -> Message:
    try:
        task = recorded_check(task_id)
    except ImportError as error:
        return Message("todo", f"This check needs a package: run `%pip install {error.name}`.")
    if task is None:
        return Message("todo", f"No check for `{task_id}` here: `fieldlab release` makes it.")
    name = task.name
    if name not in names:
        return Message("todo", f"`{name}` does not exist yet. Run the cell that defines it.")
    if names[name] is ...:
        return Message("todo", "Replace the `...` with your answer, and run both cells again.")
    try:
        if isinstance(task, FunctionCheck):
            return _examine_function(task, names[name], names)
        return _examine_typed(task, names[name])
    except Exception as error:  # a check must not stop Run All, whatever it is given
        return Message("wrong", f"`{name}` could not be checked: {error!r}")


def _examine_typed(task: ChoiceCheck | NumberCheck, answer: Any) -> Message:
    try:
        understood = understand(task, answer)
    except NotUnderstood as problem:
        return Message("wrong", str(problem), f"You wrote: {answer!r}")
    if task.key is None:
        said = ", ".join(understood) if isinstance(understood, list) else understood
        return Message("noted", f"We read your answer as `{said}`. It is marked after hand-in.")
    verdict = judge_typed(task.key, understood)
    return Message("right" if verdict.passed else "wrong", verdict.hint)


def _examine_function(task: FunctionCheck, function: Any, names: Names) -> Message:
    name = task.name
    if not callable(function):
        text = f"`{name}` is no longer a function. Did you reuse the name? Run its cell again."
        return Message("wrong", text)
    seen = observe(function, task.cases, task.forbidden, task.probe)
    verdict = judge(task, seen)
    if verdict.passed:
        text = f"`{name}` is right on {len(task.cases)} small examples. Marking uses new ones."
        return Message("right", text)
    tree = _syntax(function)
    if any(_is_gap(node) for node in tree):
        return Message("todo", f"Fill in each `...` in `{name}`, and run both cells again.")
    called = {node.id for node in tree if isinstance(node, ast.Name)}
    for helper, helper_id in task.earlier.items():
        if helper in called and not examine(helper_id, names).usable:
            text = f"This builds on `{helper}`, so fix that first. (In marking, ours stands in.)"
            return Message("todo", text)
    if verdict.case is None:
        return Message("wrong", verdict.hint)
    return Message("wrong", verdict.hint, _evidence(task, verdict.case, seen.attempts))


def _evidence(task: FunctionCheck, case: int, attempts: list[Attempt]) -> str:
    rows = list(zip(task.parameters, map(brief, task.cases[case]), strict=False))
    if error := attempts[case].error:
        if line := linecache.getline(error.file, error.line).strip():
            rows.append((f"line {error.line}", line))
        rows.append((error.type, error.message))
    else:
        want, got = task.right[case][0], attempts[case].value
        for label, value in [("expected", want), ("yours", got)]:
            note = f"   shape {shape(value)}" if shape(want) != shape(got) and shape(value) else ""
            rows.append((label, brief(value) + note))
    width = max(len(label) for label, _ in rows)
    indented = ((label, text.replace("\n", "\n" + " " * (width + 3))) for label, text in rows)
    return "\n".join(f"{label:>{width}}:  {text}" for label, text in indented)


def _syntax(function: Any) -> list[ast.AST]:
    try:
        return list(ast.walk(ast.parse(textwrap.dedent(inspect.getsource(function)))))
    except (OSError, TypeError, SyntaxError):
        return []


def _is_gap(node: ast.AST) -> bool:
    """A `...` that stands alone as a value; the one in `X[..., 0]` is no gap."""
    value = node.value if isinstance(node, ast.Assign | ast.Return | ast.Expr) else None
    return isinstance(value, ast.Constant) and value.value is ...
