"""Five assignments on each simulated LMS: the steps by hand, with every grade checked."""

import time
from collections.abc import Iterator
from pathlib import Path

from benchmarks.timing import header, new_course, row, timed
from tests.support.courses import ASSIGNMENTS
from tests.support.term import Term

STUDENTS = 150


def measure(folder: Path) -> Iterator[str]:
    yield from header(
        "LMS", "Steps for each assignment", "The term", "`status`", "`export`", "`report`"
    )
    for lms in ("canvas", "moodle"):
        start, course = time.perf_counter(), new_course(folder / lms)
        term = Term(course, lms, ASSIGNMENTS, STUDENTS, folder)
        for place, assignment in enumerate(ASSIGNMENTS):
            term.teach(assignment, in_pairs=place % 2 == 1)
        term.correct_a_test(ASSIGNMENTS[1])
        term.finish()
        whole = f"{time.perf_counter() - start:.0f} s"
        commands = ["status", "export --output term.csv", "report"]
        times = [timed("fieldlab", *command.split(), cwd=course.root) for command in commands]
        yield row(lms.title(), ", ".join(map(str, term.steps.values())), whole, *times)
