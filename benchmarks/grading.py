"""`fieldlab grade` and `feedback` beside plain nbgrader, which is timed on a sample."""

import compileall
import shutil
import textwrap
from collections.abc import Iterator
from pathlib import Path

from autograder.authoring.release import release
from autograder.demo.students import simulate
from autograder.model.folder import CourseFolder
from benchmarks.timing import header, new_course, row, seconds_per_student, timed
from tests.support.courses import (
    BATS,
    NBGRADER_SAMPLES,
    PLAIN_CONFIG,
    automatic_scores,
    copy_course,
    graded_cell,
    hand_in,
    run,
    solved,
    write_source,
)

CLASS, QUICKSTART_CLASS, COMPUTING_CLASS, SAMPLE = 200, 100, 30, 9
# Bodies for the distance task of the bats lesson, each of which a beginner might write.
ENDLESS = [
    "i, d = 0, []\nwhile i < len(X):\n    total = np.sum((X[i] - x) ** 2)",
    "i, d = 0, []\nwhile i < len(X):\n    d.append(np.linalg.norm(X[i] - x))\ni += 1",
    "d = []\nwhile len(d) < len(X):\n    d + [np.linalg.norm(X[len(d)] - x)]",
    "d = list(X)\nfor row in d:\n    d.append(np.linalg.norm(row - x))",
    "s = np.sum((X - x) ** 2, axis=1) + 1.0\nr = s\nwhile (r * r != s - 1).any():\n"
    "    r = (r + s / r) / 2",
    "i, total = 0, 0\nwhile i != len(X):\n    total += 1\n    i -= 1",
]
COMPUTING = """def count_primes(limit):
    ### BEGIN SOLUTION
    return sum(all(n % d for d in range(2, int(n**0.5) + 1)) for n in range(2, limit))
    ### END SOLUTION"""


def measure(folder: Path) -> Iterator[str]:
    yield from header("Assignment", "Step", "Students", "Fieldlab", "nbgrader, each", "Ratio")
    for assignment in new_course(folder / "names").assignments():
        ours = new_course(folder / assignment)
        release(ours, assignment)
        compileall.compile_dir(ours.root, quiet=2)
        for student in simulate(ours, assignment, CLASS, seed=2027):
            hand_in(ours, student.id, None, assignment, student.files)
        variants = _harder_cases(ours) if assignment == BATS else {}
        yield from _compare(ours, assignment, PLAIN_CONFIG, variants)
    yield from _compare(_quickstart(folder), "ps1", None, {})
    yield from _compare(_computing(folder / "computing"), "primes", None, {})


def _harder_cases(course: CourseFolder) -> dict[str, CourseFolder]:
    """Copies of the class, by what is done with them."""
    looping = copy_course(course, course.root.with_suffix(".endless"))
    for student, body in zip(looping.students(BATS)[10::30], ENDLESS, strict=False):
        answer = "def euclidean_distances(X, x):\n" + textwrap.indent(body, "    ")
        hand_in(looping, student, solved(looping, answers={"d-distance": answer}))
    importing = copy_course(course, course.root.with_suffix(".importing"))
    for student in importing.students(BATS)[10::33]:
        hand_in(importing, student, solved(importing, own={"setup": "import sklearn.neighbors"}))
    return {
        f"grade, {len(ENDLESS)} with an endless loop": looping,
        "grade, 6 who import scikit-learn": importing,
        "grade --unconfined": copy_course(course, course.root.with_suffix(".unconfined")),
    }


def _computing(root: Path) -> CourseFolder:
    """An ordinary assignment whose time goes into the students' own code."""
    test = graded_cell("test", "primes-test", "assert count_primes(500_000) == 41538")
    source = write_source(
        root, "primes", "primes", [graded_cell("answer", "primes", COMPUTING), test]
    )
    course = CourseFolder.open(root)
    run("nbgrader", "generate_assignment", "primes", cwd=root)
    for number in range(COMPUTING_CLASS):
        hand_in(course, f"s{number:03}", None, "primes", {source.name: source.read_bytes()})
    return course


def _quickstart(folder: Path) -> CourseFolder:
    run("nbgrader", "quickstart", "quickstart", cwd=folder)
    course = CourseFolder.open(folder / "quickstart")
    run("nbgrader", "generate_assignment", "ps1", cwd=course.root)
    for number in range(QUICKSTART_CLASS):
        sample = NBGRADER_SAMPLES / "submitted" / ("bitdiddle", "hacker")[number % 2] / "ps1"
        shutil.copytree(sample, course.path("submitted", "ps1", f"s{number:03}"))
    return course


def _compare(
    ours: CourseFolder, assignment: str, plain_config: str | None, variants: dict[str, CourseFolder]
) -> Iterator[str]:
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
        runs = {command: ours} | (variants if command == "grade" else {})
        timings = {
            name: timed("fieldlab", *name.partition(",")[0].split(), assignment, cwd=course.root)
            for name, course in runs.items()
        }
        each = seconds_per_student(step, assignment, sign, theirs.root)
        for name, timing in timings.items():
            ratio = each * len(students) / timing.seconds
            yield row(assignment, name, len(students), timing, f"{each:.2f} s", f"{ratio:.0f}x")
    expected = automatic_scores(theirs, assignment)
    found = automatic_scores(ours, assignment)
    # A blank answer beside prose of the student's is 0 there, and for a person here.
    held = {(key, 0) for key, score in found.items() if score is None}
    if differing := expected.items() - found.items() - held:
        raise RuntimeError(f"nbgrader scored these differently: {differing}")
