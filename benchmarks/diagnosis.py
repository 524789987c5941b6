"""What the checks say to wrong answers that are in no catalogue, and whether marking agrees."""

import ast
import contextlib
import io
import re
import statistics
import time
import tomllib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from autograder import TEMPLATE
from autograder.authoring.catalogue import answer_cells
from autograder.kit.author import Task, finding, lesson, mutation, recording
from autograder.kit.author.wrong_answer import WrongAnswer
from autograder.kit.student.checking import diagnosis
from autograder.kit.student.checking.diagnosis import edits
from autograder.kit.student.checking.judge import Verdict, passes
from autograder.kit.student.checking.observe import observe
from autograder.kit.student.checking.own_code import OwnCode
from autograder.kit.student.checking.visible import MOST_SECONDS
from autograder.model.cells import read_notebook
from benchmarks.timing import header, row

ANSWERS = Path(__file__).with_name("answers")
MUTANTS_PER_TASK = 30
COLUMNS = "Answers", "Wrong", "Told where or what", "Names a line", "It is the labelled one"


@dataclass(frozen=True, kw_only=True)
class Trial:
    task: Task
    source: str
    lines: list[int]  # of the fault
    verdict: Verdict
    passes_marking: bool
    milliseconds: float

    @property
    def is_specific(self) -> bool:
        return bool(self.verdict.mistake or self.verdict.kind)

    @property
    def named_line(self) -> int:
        return int(match[1]) if (match := re.search(r"[Ll]ine (\d+)", self.verdict.hint)) else 0


def measure(_: Path) -> Iterator[str]:
    yield from header("Set", *COLUMNS, "Check and marking differ", "Median", "Slowest")
    for name, trials in {"written blind": written(), "mutants": mutated()}.items():
        everything = list(trials)
        yield summary(f"{name}, tuned on", everything[::2])
        yield summary(f"{name}, set aside", everything[1::2])


def summary(name: str, trials: list[Trial]) -> str:
    wrong = [trial for trial in trials if not trial.verdict.passed]
    located = [trial for trial in wrong if trial.named_line and trial.lines]
    times = [trial.milliseconds for trial in trials]
    return row(
        name,
        len(trials),
        len(wrong),
        f"{sum(trial.is_specific for trial in wrong) / len(wrong):.0%}",
        len(located),
        sum(trial.named_line in trial.lines for trial in located),
        sum(trial.verdict.passed != trial.passes_marking for trial in trials),
        *(f"{value:.0f} ms" for value in (statistics.median(times), max(times))),
    )


def written() -> Iterator[Trial]:
    for assignment, task, names in _tasks():
        answers = tomllib.loads((ANSWERS / f"{assignment}.toml").read_text())["answer"]
        for answer in (answer for answer in answers if answer["task"] == task.id):
            yield try_answer(task, answer["source"], answer.get("lines", []), names)


def mutated() -> Iterator[Trial]:
    for _, task, names in _tasks():
        code = OwnCode.of(recording.define(task, lesson.cells[task.id][0]))
        assert code
        original, sources = ast.unparse(code.tree).splitlines(), []
        for edit in mutation.mutants(code):
            with edit.applied():
                sources += [ast.unparse(code.tree)] if _is_tame(edit) else []
        for source in _spread(sources):
            lines = [n for n, line in enumerate(source.splitlines(), 1) if line not in original]
            yield try_answer(task, source, lines, names)


def try_answer(task: Task, source: str, lines: list[int], names: dict[str, Any]) -> Trial:
    function, check = recording.define(task, source, names), task.visible
    assert function
    start = time.perf_counter()
    seen = observe(function, check.inputs, seconds=MOST_SECONDS)
    is_right = passes(check, seen)
    verdict = Verdict(True, "") if is_right else diagnosis.diagnose(function, check, {}, seen)
    milliseconds, passes_marking = 1000 * (time.perf_counter() - start), False
    with contextlib.suppress(WrongAnswer):
        task.grade(function)
        passes_marking = True
    return Trial(
        task=task,
        source=source,
        lines=lines,
        verdict=verdict,
        passes_marking=passes_marking,
        milliseconds=milliseconds,
    )


def _is_tame(edit: edits.Edit) -> bool:
    """A list that is appended to itself takes NumPy for ever, in a student's own cell too."""
    return getattr(getattr(edit.holder, "func", None), "attr", "") != "append"


def _spread(sources: list[str]) -> Iterable[str]:
    return sources[:: max(1, len(sources) // MUTANTS_PER_TASK)]


def _tasks() -> Iterator[tuple[str, Task, dict[str, Any]]]:
    """Each with the variables that a student's notebook has when all above it is solved."""
    finding.all_tasks()
    for source in sorted(TEMPLATE.glob("source_notebooks/*/*.ipynb")):
        assignment, names = source.parent.name, dict[str, Any]()
        cells = answer_cells(read_notebook(TEMPLATE / "release" / assignment / source.name), source)
        tasks = finding.imported_tasks(cells)
        lesson.begin(list(tasks.values()), cells)
        for cell in read_notebook(source).cells:
            if cell.type == "code" and not (cell.is_test or cell.is_display_only):
                with contextlib.redirect_stdout(io.StringIO()):
                    exec(cell.source, names)
            if isinstance(task := tasks.get(cell.name), Task):
                vars(task).pop("visible", None)  # another part may have recorded it without steps
                yield assignment, task, names
