"""`fieldlab grade` and `feedback` beside plain nbgrader, which is timed on a sample."""

import compileall
import shutil
from collections.abc import Iterator
from pathlib import Path

from autograder.authoring.release import release
from autograder.demo.students import simulate
from autograder.model.folder import CourseFolder
from benchmarks.timing import header, new_course, row, seconds_per_student, timed
from tests.support.courses import (
    NBGRADER_SAMPLES,
    PLAIN_CONFIG,
    automatic_scores,
    copy_course,
    hand_in,
    run,
)

CLASS, QUICKSTART_CLASS, SAMPLE = 200, 100, 9


def measure(folder: Path) -> Iterator[str]:
    yield from header("Assignment", "Step", "Students", "Fieldlab", "nbgrader, each", "Ratio")
    for assignment in new_course(folder / "names").assignments():
        ours = new_course(folder / assignment)
        release(ours, assignment)
        compileall.compile_dir(ours.root, quiet=2)
        for student in simulate(ours, assignment, CLASS, seed=2027):
            hand_in(ours, student.id, None, assignment, student.files)
        yield from _compare(ours, assignment, PLAIN_CONFIG)
    yield from _compare(_quickstart(folder), "ps1", None)


def _quickstart(folder: Path) -> CourseFolder:
    run("nbgrader", "quickstart", "quickstart", cwd=folder)
    course = CourseFolder.open(folder / "quickstart")
    run("nbgrader", "generate_assignment", "ps1", cwd=course.root)
    for number in range(QUICKSTART_CLASS):
        sample = NBGRADER_SAMPLES / "submitted" / ("bitdiddle", "hacker")[number % 2] / "ps1"
        shutil.copytree(sample, course.path("submitted", "ps1", f"s{number:03}"))
    return course


def _compare(ours: CourseFolder, assignment: str, plain_config: str | None) -> Iterator[str]:
    students = ours.students(assignment)
    theirs = copy_course(ours, ours.root.with_name(f"{ours.root.name}-plain"))
    if plain_config:
        (theirs.root / "nbgrader_config.py").write_text(plain_config)
    for student in students[SAMPLE:]:
        shutil.rmtree(theirs.path("submitted", assignment, student))
    first = min(path.name for path in ours.path("release", assignment).glob("*.ipynb"))
    steps = [
        ("grade", "autograde", "Creating/updating student"),
        ("feedback", "generate_feedback", first),
    ]
    for command, step, sign in steps:
        timing = timed("fieldlab", command, assignment, cwd=ours.root)
        each = seconds_per_student(step, assignment, sign, theirs.root)
        ratio = each * len(students) / timing.seconds
        yield row(assignment, command, len(students), timing, f"{each:.2f} s", f"{ratio:.0f}x")
    expected = automatic_scores(theirs, assignment)
    found = automatic_scores(ours, assignment)
    # A blank answer beside prose of the student's is 0 there, and for a person here.
    held = {(key, 0) for key, score in found.items() if score is None}
    if differing := expected.items() - found.items() - held:
        raise RuntimeError(f"nbgrader scored these differently: {differing}")
