"""Tests a task with small mutations of its solution."""

import ast
import contextlib
import itertools
from collections.abc import Iterator
from dataclasses import replace

from autograder.kit.author import lesson, recording
from autograder.kit.author.function import Task
from autograder.kit.author.sources import as_answer
from autograder.kit.student.checking.checks import FunctionCheck
from autograder.kit.student.checking.diagnosis import edits
from autograder.kit.student.checking.diagnosis.budget import Budget, changeable
from autograder.kit.student.checking.judge import is_right, passes
from autograder.kit.student.checking.observe import attempt, differs, fresh, observe, surroundings
from autograder.kit.student.checking.own_code import OwnCode
from autograder.kit.student.checking.wording import brief

FRESH_INPUTS = 10  # for each one that the check tries
MOST_MUTANTS = 400


def mutants(code: OwnCode) -> Iterator[edits.Edit]:
    return itertools.islice(
        itertools.chain(edits.patterns(code), edits.small_changes(code)), MOST_MUTANTS
    )


def weak_spots(task: Task) -> list[str]:
    """Mutants that pass the check, although they differ from the reference."""
    sources = lesson.cells.get(task.id, ("", ""))[0], as_answer(task.reference, task.name)
    functions = filter(None, (recording.define(task, source) for source in sources))
    hidden = replace(task.hidden.inputs, forbidden=[])
    working = (f for f in functions if passes(task.hidden, observe(f, hidden)))
    if not (code := changeable(next(working, None))):
        return []
    check, original = task.visible, ast.unparse(code.tree).splitlines()
    budget = Budget(code, rounds=2000 + 50 * max(check.work))
    more, found = None, []

    def first_failure(inputs: FunctionCheck) -> int | None:
        for number, case in enumerate(inputs.cases):
            budget.renew()
            arguments = fresh(case)
            is_good = is_right(inputs, number, attempt(code.function, arguments, inputs.probe))
            if not is_good or any(map(differs, arguments, case)):
                return number
        return None

    with surroundings(code.function, {}):
        for edit in mutants(code):
            with contextlib.suppress(SyntaxError), edit.applied(), code.swapped_in(**budget.names):
                if first_failure(check) is not None:
                    continue
                lines = [
                    line for line in ast.unparse(code.tree).splitlines() if "__spend__" not in line
                ]
                changed = [f"`{line.strip()}`" for line in lines if line not in original]
                mutant = " and ".join(changed) or f"line {edit.about.lineno} moved or left out"
                inputs, what = task.hidden, "passes the check, but not marking"
                if (case := first_failure(inputs)) is None:
                    count = FRESH_INPUTS * (len(check.cases) - check.examples) or 1
                    more = more or recording.record(task, recording.draw(task, " audit", count))
                    inputs, what = more, "passes the check and marking, but is wrong"
                    case = first_failure(inputs)
                if case is not None:
                    example = brief(inputs.cases[case])[:300]
                    advice = f"Add an example like {example}"
                    found.append(f"{task.id}: the solution with {mutant} {what}. {advice}")
    return found
