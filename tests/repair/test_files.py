"""Which file is graded, which files come along, and what is refused."""

import io
import json
import subprocess
import sys
import zipfile
from importlib.util import find_spec
from pathlib import Path

import pytest

from autograder.demo.damage import zip_files
from autograder.errors import CannotGrade
from autograder.model.cells import read_notebook
from autograder.model.limits import MB, Limits
from autograder.repair import repair
from tests.repair import samples
from tests.repair.samples import ORDINARY, SCAFFOLDED, cell, failed_tests, repair_files

WORK = json.dumps(samples.notebook(SCAFFOLDED)).encode()
BLANK = samples.untouched(SCAFFOLDED)
BOTH = {"bats": samples.release(SCAFFOLDED), "roots": samples.release(ORDINARY)}


@pytest.mark.parametrize(
    "files",
    [
        {"BATS.IPYNB": WORK},
        {"bats.ipynb.txt": WORK},
        {"bats.ipynb": WORK.decode().encode("utf-16")},
        {"a.zip": zip_files({"b.zip": zip_files({"course/bats.ipynb": WORK})})},
        {"bats.ipynb": BLANK, "a.zip": zip_files({"bats.ipynb": WORK})},
        {"bats.ipynb": samples.notebook(SCAFFOLDED, blank=["d"]), "bats (1).ipynb": WORK},
        {"bats.ipynb": WORK, "Untitled.ipynb": b"", "other.ipynb": samples.notebook(ORDINARY)},
        {"bats.ipynb": WORK, ".ipynb_checkpoints/bats-checkpoint.ipynb": WORK.replace(b"2", b"3")},
    ],
)
def test_the_work_is_found(files):
    assert failed_tests(repair_files(files).notebooks["bats"]) == []


@pytest.mark.parametrize(
    ("files", "reason"),
    [
        ({}, "No notebook"),
        ({"bats.pdf": b"%PDF-1.7"}, "only bats.pdf"),
        ({"bats.ipynb": b"%PDF-1.7"}, "is a PDF"),
        ({"bats.ipynb": b"<!DOCTYPE html>"}, "web page"),
        ({"bats.ipynb": WORK[:-40]}, "cut short"),
        ({"bats.ipynb": b"[" * 100_000}, "not a Jupyter notebook"),
        ({"bats.ipynb": {"cells": [None]}}, "damaged"),
        ({"bats.ipynb": samples.notebook(ORDINARY)}, "not a notebook of this assignment"),
        ({"bats.ipynb": BLANK, "bats-Copy1.ipynb": WORK[:-40]}, "Copy1.ipynb is cut short"),
        ({"bats.ipynb": WORK, "b.ipynb": WORK.replace(b"2 *", b"3 *")}, "different answers"),
        ({"work.zip": zip_files({"bats.ipynb": WORK})[:-30]}, "cannot be unpacked"),
    ],
)
def test_what_cannot_be_graded_says_why(files, reason):
    with pytest.raises(CannotGrade, match=reason):
        repair_files(files)


def test_another_assignment_with_the_same_grade_ids_is_foreign():
    rows = [
        ("", "", "markdown", "Fill in your name before you hand in.", None),
        ("q1", "answer", "code", samples.STUB, "herd = 3"),
        ("q1-test", "test", "code", "assert herd", None),
        ("q2", "answer", "code", samples.STUB, "deer = 4"),
        ("q2-test", "test", "code", "assert deer", None),
    ]
    with pytest.raises(CannotGrade, match="not a notebook of this assignment"):
        repair_files({"roots.ipynb": samples.notebook(rows)}, {"roots": BOTH["roots"]})


def test_notebooks_are_told_apart_by_content():
    repaired = repair_files({"roots.ipynb": WORK, "bats.ipynb": samples.notebook(ORDINARY)}, BOTH)
    assert [failed_tests(repaired.notebooks[name]) for name in BOTH] == [[], []]


def test_a_missing_notebook_is_noted_but_an_unreadable_one_stops_grading():
    repaired = repair_files({"bats.ipynb": WORK}, BOTH)
    assert list(repaired.notebooks) == ["bats"]
    assert repaired.notes == ["roots.ipynb was not handed in."]
    for name in ("roots.ipynb", "roots.html"):
        with pytest.raises(CannotGrade, match=name):
            repair_files({"bats.ipynb": WORK, name: b"<html>"}, BOTH)


def test_other_files_are_given_from_where_the_notebook_was():
    clutter = ["course/check.py", "__pycache__/a.pyc", "timestamp.txt", "submission_secret.txt"]
    inside = {f"hw/{name}": b"1" for name in ["helper.py", "data/a.csv", *clutter]}
    files = {"hw.zip": zip_files({"hw/bats.ipynb": WORK, "outside.py": b"", **inside})}
    assert repair_files(files).files == {"helper.py": b"1", "data/a.csv": b"1"}


def test_paths_and_links_stay_inside(tmp_path):
    link = zipfile.ZipInfo("link.py")
    link.external_attr = 0o120777 << 16
    (folder := tmp_path / "student").mkdir()
    (tmp_path / "secret").write_text("answers")
    (folder / "secret.py").symlink_to(tmp_path / "secret")
    (folder / "parent").symlink_to(tmp_path)
    with zipfile.ZipFile(folder / "work.zip", "w") as archive:
        for name in ("bats.ipynb", "../../up.py", "/root.py", "..\\back.py", link):
            archive.writestr(name, WORK)
    assert set(repair(folder, BOTH, Limits()).files) == {"up.py", "root.py", "back.py"}


def test_the_samples_of_nbgrader_need_no_repair():
    guide = Path(find_spec("nbgrader").origin).parent / "docs/source/user_guide"
    released = {path.stem: read_notebook(path) for path in guide.glob("release/ps1/*.ipynb")}
    repaired = repair(guide / "submitted/hacker/ps1", released, Limits())
    assert (sorted(repaired.notebooks), repaired.notes) == (["problem1", "problem2"], [])


def test_written_answers_are_found_by_their_questions_alone():
    rows = [SCAFFOLDED[0], *SCAFFOLDED[-2:]]
    cells, _ = samples.rebuilt(rows, {"cells": [cell(rows[1][3], "markdown"), cell("So.", "raw")]})
    assert samples.written_answers(cells) == ["So."]


def _bomb():
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("zeros", bytes(30 * MB))
    return zip_files({f"{number}.zip": packed.getvalue() for number in range(100)})


def _nested():
    packed = WORK
    for _ in range(50):
        packed = zip_files({"again.zip": packed})
    return packed


def _with_cells(sources):
    return json.dumps({"cells": json.loads(WORK)["cells"] + list(map(cell, sources))}).encode()


CAPPED = """
import resource, sys
resource.setrlimit(resource.RLIMIT_AS, (600 * 2**20,) * 2)
resource.setrlimit(resource.RLIMIT_CPU, (10, 10))
from pathlib import Path
from tests.repair.samples import *
try:
    print(failed_tests(repair(Path(sys.argv[1]), {"bats": release(SCAFFOLDED)}, Limits())
                       .notebooks["bats"]))
except Exception as error:
    print(repr(error))
assert not {"nbformat", "nbgrader", "autograder.model.folder"} & set(sys.modules)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's resource limits")
@pytest.mark.parametrize(
    ("name", "make", "outcome"),
    [
        ("a.zip", _bomb, "`unpacked_mb`"),
        ("a.zip", _nested, "`nesting`"),
        ("a.zip", lambda: zip_files({str(n): b"" for n in range(1001)}), "`files`"),
        ("a.ipynb", lambda: b" " * (51 * MB), "`notebook_mb`"),
        ("a.ipynb", lambda: _with_cells([""] * 2001), "`cells`"),
        ("a.ipynb", lambda: _with_cells(f"v{n} = v{n + 1}" for n in range(1980)), "[]"),
        ("a.ipynb", lambda: _with_cells(["if X:", *["    X"] * 1980]), "[]"),
    ],
    ids=["bomb", "nesting", "files", "size", "cells", "most cells", "most splits"],
)
def test_limits_hold_under_a_memory_and_time_cap(tmp_path, name, make, outcome):
    (tmp_path / name).write_bytes(make())
    root = Path(__file__).parents[2]
    command = [sys.executable, "-c", CAPPED, tmp_path]
    assert outcome in subprocess.check_output(command, cwd=root, text=True)
