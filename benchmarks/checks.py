"""The visible checks, on every right way and known mistake."""

import contextlib
import io
import itertools
import linecache
import statistics
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np

import utils
from autograder.authoring.release import build
from autograder.model.cells import read_notebook
from benchmarks.timing import header, new_course, row
from course.checking import visible


def measure(folder: Path) -> Iterator[str]:
    course = new_course(folder)
    yield from header("Visible checks", "Answers", "Median", "Slowest")
    for assignment in course.assignments():
        built = folder / "built" / assignment
        build(course, assignment, built, "practice")
        visible.recorded.cache_clear()
        visible.recorded_check.cache_clear()
        with patch.object(visible, "RECORDED", built / "course" / "checks.json"):
            source = next(course.path("source", assignment).glob("*.ipynb"))
            usual = list(_milliseconds(source))
        times = statistics.median(usual), max(usual)
        yield row(assignment, len(usual), *(f"{time:.1f} ms" for time in times))


def _milliseconds(source: Path) -> Iterator[float]:
    names: dict[str, Any] = {"np": np}
    cells = [c for c in read_notebook(source).cells if c.type == "code" and not c.is_display_only]
    numbers = itertools.count()
    tasks = utils.describe([cell.name for cell in cells])
    for cell in (cell for cell in cells if not cell.is_test):
        task = tasks.get(cell.name, {"mistakes": [], "variants": []})
        for answer in [*(m["source"] for m in task["mistakes"]), *task["variants"], cell.source]:
            with contextlib.redirect_stdout(io.StringIO()):
                file = f"<cell {next(numbers)}>"  # a diagnosis reads the source, as in a kernel
                linecache.cache[file] = len(answer), None, answer.splitlines(True), file
                exec(compile(answer, file, "exec"), names)
                start = time.perf_counter()
                if cell.is_answer:
                    exec(f"course.check({cell.name!r})", names)
                elapsed = time.perf_counter() - start
            if cell.is_answer:
                yield 1000 * elapsed
