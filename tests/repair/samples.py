"""Two small assignments, and just enough of a grader to score a rebuilt notebook."""

import contextlib
import json
import tempfile
from pathlib import Path

from autograder.model.cells import Cell, Notebook
from autograder.model.limits import Limits
from autograder.repair import repair

STUB = "# YOUR CODE HERE\nraise NotImplementedError()"
FLAGS = {
    "locked": {"locked": True},
    "answer": {"solution": True},
    "written": {"solution": True, "grade": True, "points": 1},
    "test": {"grade": True, "locked": True, "points": 1},
}

# (grade id, role, type, released text, a right answer)
SCAFFOLDED = [
    ("title", "locked", "markdown", "# Distances between bats", None),
    ("setup", "locked", "code", "import math\nfrom statistics import mean\n\nX = [3, 4]", None),
    ("a-text", "locked", "markdown", "Write `length`, the length of a vector.", None),
    (
        "a",
        "answer",
        "code",
        "def length(v):\n    squares = ...  # one for each\n    return ...",
        "def length(v):\n    squares = [\n        x * x for x in v\n    ]\n"
        "    return math.sqrt(sum(squares))",
    ),
    ("a-check", "locked", "code", "print('length:', length(X))", None),
    ("a-test", "test", "code", "expected = 5\nassert length(X) == expected", None),
    ("b-text", "locked", "markdown", "Which call is the louder one?", None),
    ("b", "answer", "code", "choice = ...", "choice = 'second'"),
    ("b-test", "test", "code", "assert choice == 'second'", None),
    ("c-text", "locked", "markdown", "And which species flies higher at dusk?", None),
    ("c", "answer", "code", "choice = ...", "choice = 'noctule'"),
    ("c-test", "test", "code", "assert choice == 'noctule'", None),
    ("d-text", "locked", "markdown", "Find the centre, then its double.", None),
    ("d", "answer", "code", "mid = ...\ntwice = ...", "mid = mean(X)\ntwice = 2 * mid"),
    ("d-test", "test", "code", "assert mid == 3.5\nassert twice == 7", None),
    ("e-text", "locked", "markdown", "Explain why we scale each feature.", None),
    ("e", "written", "markdown", "YOUR ANSWER HERE", "So that no unit dominates."),
]
ORDINARY = [
    ("", "", "markdown", "Fill in your name before you hand in.", None),
    ("", "", "code", 'NAME = ""\nCOLLABORATORS = ""', None),
    ("", "", "markdown", "---", None),
    ("", "", "code", "import math", None),
    ("", "", "code", "values = [1, 4]", None),
    ("", "", "code", "values = [4 * v for v in values]", None),
    ("", "", "markdown", "Store the square roots of the values in `roots`.", None),
    ("q1", "answer", "code", STUB, "roots = [math.sqrt(v) for v in values]"),
    ("q1-test", "test", "code", "assert len(roots) == 2\nassert roots == [2, 4]", None),
    ("", "", "markdown", "---", None),
    (
        "q2",
        "answer",
        "code",
        'def half(n):\n    """Half of n."""\n    # YOUR CODE HERE\n    raise NotImplementedError()',
        'def half(n):\n    """Half of n."""\n    result = n / 2\n    return result',
    ),
    ("", "", "code", "half(10)", None),
    ("q2-test", "test", "code", "assert half(3) == 1.5", None),
    ("", "", "markdown", "Give one strength, then one weakness.", None),
    ("q3", "written", "markdown", "YOUR ANSWER HERE", "It is quick."),
    ("q4", "written", "markdown", "YOUR ANSWER HERE", "It rounds."),
]


def cell(source, kind="code", **labels):
    return {"cell_type": kind, "source": source, "metadata": {"nbgrader": labels} if labels else {}}


def notebook(rows, blank=()):
    """The JSON of a submission, with right answers except those named in `blank`."""
    cells = []
    for name, role, kind, given, answer in rows:
        labels = {"grade_id": name, "checksum": f"sum of {given}", **FLAGS[role]} if role else {}
        cells.append(cell(given if name in blank else answer or given, kind, **labels))
        if rows is SCAFFOLDED:
            cells[-1]["id"] = name
    return {"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 5}


def untouched(rows):
    return notebook(rows, blank=[row[0] for row in rows])


def release(rows):
    return Notebook(
        [
            Cell(c["cell_type"], c["source"], c.get("id", ""), c["metadata"], origin=index)
            for index, c in enumerate(untouched(rows)["cells"])
        ]
    )


def position(rows, name):
    return [row[0] for row in rows].index(name)


def repair_files(files, released=None, **limits):
    with tempfile.TemporaryDirectory() as folder:
        for name, content in files.items():
            path = Path(folder, name)
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content if type(content) is bytes else json.dumps(content).encode())
        return repair(Path(folder), released or {"bats": release(SCAFFOLDED)}, Limits(**limits))


def rebuilt(rows, handed_in):
    """The cells and the notes."""
    repaired = repair_files({"bats.ipynb": handed_in}, {"bats": release(rows)})
    return repaired.notebooks["bats"], repaired.notes


def failed_tests(cells):
    failed, namespace = [], {"print": lambda *args: None}
    for each in cells:
        if each.type == "code":
            failed += [each.name] * each.is_test
            with contextlib.suppress(Exception):
                exec(each.source, namespace)
                failed = [name for name in failed if name != each.name]
    return failed


def written_answers(cells):
    return [each.source for each in cells if each.is_answer and each.type == "markdown"]


def own_sources(cells):
    return [each.source for each in cells if each.origin is None]
