"""Fieldlab as others get it: from a wheel."""

import json
import shutil
import zipfile

import numpy as np
import pytest

from autograder import TEMPLATE
from autograder.model.folder import CourseFolder
from tests.support.courses import BATS, hand_in, lost, solved, totals
from tests.support.environments import call, install

pytestmark = pytest.mark.skipif(not shutil.which("uv"), reason="uv is not on PATH")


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
