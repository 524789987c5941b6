"""Timing whole commands, and printing the rows of a table."""

import compileall
import contextlib
import statistics
import subprocess
import time
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import psutil

from autograder.authoring import scaffold
from autograder.model.folder import CourseFolder
from tests.support.courses import activated

STALLED = 25  # seconds: nbgrader now and then waits out its 30 s timeout on a slider


@dataclass(frozen=True)
class Timing:
    seconds: float
    megabytes: float  # the peak of the command's own process

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s"


def timed(*command: object, cwd: Path) -> Timing:
    start, peak = time.perf_counter(), 0
    process = psutil.Popen(
        list(map(str, command)),
        cwd=cwd,
        env=activated(),
        stdout=subprocess.DEVNULL,
    )
    while process.poll() is None:
        with contextlib.suppress(psutil.Error):
            peak = max(peak, process.memory_info().rss)
        time.sleep(0.01)
    if process.returncode:
        raise RuntimeError(f"{command} failed in {cwd}")
    return Timing(time.perf_counter() - start, peak / 2**20)


def seconds_per_student(step: str, assignment: str, sign: str, root: Path) -> float:
    """nbgrader's mean time between two log lines that hold `sign`: no start-up, and no stalls."""
    env = activated() | {"PYTHONPATH": str(root)}
    command = ["nbgrader", step, assignment]
    with subprocess.Popen(command, cwd=root, env=env, stderr=subprocess.PIPE, text=True) as process:
        moments = [time.perf_counter() for line in process.stderr or [] if sign in line]
    if process.returncode:
        raise RuntimeError(f"{command} failed in {root}")
    return statistics.fmean(b - a for a, b in pairwise(moments) if b - a < STALLED)


def new_course(folder: Path) -> CourseFolder:
    scaffold.init(folder)
    compileall.compile_dir(folder, quiet=2)
    return CourseFolder.open(folder)


def row(*cells: object) -> str:
    return "| " + " | ".join(map(str, cells)) + " |"


def header(*names: object) -> list[str]:
    return [row(*names), row(*["---"] * len(names))]
