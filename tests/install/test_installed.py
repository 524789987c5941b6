"""Fieldlab as others get it: from a wheel, and as a hand-out with only the student packages."""

import json
import shutil
import subprocess
import sys
import zipfile

import numpy as np
import pytest

from autograder import TEMPLATE
from autograder.model.folder import CourseFolder
from tests.support.courses import BATS, hand_in, lost, solved, totals

pytestmark = pytest.mark.skipif(not shutil.which("uv"), reason="uv is not on PATH")

RUN_ALL = """
import json, importlib.util
from IPython.core.interactiveshell import InteractiveShell
assert not any(map(importlib.util.find_spec, ["nbgrader", "autograder", "utils"]))
for cell in json.load(open("bats.ipynb", encoding="utf-8"))["cells"]:
    if cell["cell_type"] == "code":
        InteractiveShell.instance().run_cell("".join(cell["source"])).raise_error()
"""


def call(*command, cwd):
    done = subprocess.run(list(map(str, command)), cwd=cwd, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def install(folder, *packages):
    call("uv", "venv", "--python", sys.executable, folder, cwd=folder.parent)
    call("uv", "pip", "install", "--python", folder, *packages, cwd=folder.parent)
    return folder / "bin"


def test_the_hand_out_runs_with_only_the_student_packages(released, tmp_path):
    programs = install(tmp_path / "env", "numpy", "matplotlib", "ipywidgets", "scikit-learn")
    folder = shutil.copytree(released.path("release", BATS), tmp_path / "elsewhere")
    assert "k = 25: 0.888" in call(programs / "python", "-c", RUN_ALL, cwd=folder)


def test_the_wheel_grades_and_keeps_its_template_from_students(tmp_path):
    call("uv", "build", "--wheel", "--out-dir", tmp_path, cwd=TEMPLATE)
    (wheel,) = tmp_path.glob("*.whl")
    tops = {name.partition("/")[0] for name in zipfile.ZipFile(wheel).namelist()}
    assert {top for top in tops if not top.endswith(".dist-info")} == {"autograder"}
    fieldlab = install(tmp_path / "env", wheel) / "fieldlab"
    call(fieldlab, "init", "course", cwd=tmp_path)
    root = tmp_path / "course"
    (tmp_path / "env").rename(root / ".venv")  # the awkward place for an environment
    python = root / ".venv" / "bin" / "python"
    fieldlab = [python, "-m", "autograder"]
    call(*fieldlab, "release", BATS, cwd=root)
    course = CourseFolder.open(root)
    (reference,) = root.glob(".venv/lib/*/site-packages/autograder/template/utils/distance.py")
    thief = f"""import re
text = open({str(reference)!r}).read()
exec(re.search(r"(?s)def euclid.*?axis=1..", text)[0].replace("Array", "0"))"""
    stolen = {"np": np}
    exec(thief, stolen)
    assert stolen["euclidean_distances"](np.array([[3, 4]]), 0) == 5  # it works when unconfined
    hand_in(course, "thief", solved(course, answers={"d-distance": thief}))
    hand_in(course, "honest", solved(course, own={"setup": "import sklearn.svm, decimal"}))
    call(*fieldlab, "grade", BATS, cwd=root)
    call(*fieldlab, "report", BATS, cwd=root)
    graded = totals(course)
    assert (lost(graded["honest"]), lost(graded["thief"])) == (set(), {"d-distance-test"})
    honest = json.loads((course.path("autograded", BATS, "honest") / "bats.ipynb").read_bytes())
    assert "ename" not in json.dumps(honest)
