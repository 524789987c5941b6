"""A messy simulated class, from the LMS download to an importable file."""

import csv
import zipfile

import pytest

from autograder.demo import downloads
from autograder.demo.students import simulate
from autograder.gradebook import open_gradebook
from autograder.gradebook.writer import GRADE
from tests.support.courses import BATS, run, totals

WRITTEN_MARK, MOST = 1.5, 21


def read_rows(path):
    return list(csv.DictReader(path.read_text("utf-8-sig").splitlines()))


@pytest.mark.parametrize("lms", ["canvas", "moodle"])
def test_every_grade_arrives(bats, tmp_path, lms):
    students = simulate(bats, BATS, 28, seed=5, messy=0.8)
    everyone = [student.as_download for student in students]
    everyone += [("2001", "Simulated Broken", {"bats.ipynb": b'{"cells": ['}, False)]
    everyone += [("2002", "Simulated Åbsent", {}, False)]
    download, template, output = (tmp_path / name for name in ("in.zip", "in.csv", "out.csv"))
    if lms == "canvas":
        downloads.write_canvas_zip(download, everyone)
        downloads.write_canvas_gradebook(template, everyone, BATS, points=100)
    else:
        downloads.write_moodle_zip(download, everyone)
        downloads.write_moodle_worksheet(template, everyone, maximum=100)
    run("fieldlab", "collect", BATS, download, cwd=bats.root)
    assert "Could not grade 2001" in run("fieldlab", "grade", BATS, cwd=bats.root)
    with open_gradebook(bats) as db:
        db.execute(GRADE.update().filter_by(auto_score=None).values(manual_score=WRITTEN_MARK))
        db.commit()
    settings = bats.root / "fieldlab.toml"
    settings.write_text(settings.read_text() + '[late]\npercent = 10\n[days_late."1-bats"]\n')
    if lms == "canvas":
        assert "Held back" in run("fieldlab", "export", BATS, "--output", output, cwd=bats.root)
    settings.write_text(settings.read_text() + "".join(f"{s.id}={2 * s.late}\n" for s in students))
    options = ["--to", lms, "--template", template, "--output", output]
    told = run("fieldlab", "export", BATS, *options, cwd=bats.root)

    rows = read_rows(output)
    id_column = "ID" if lms == "canvas" else "Identifier"
    column = next(name for name in rows[0] if name.startswith(BATS) or name == "Grade")
    grades = {row[id_column].removeprefix("Participant "): row[column] for row in rows}
    graded = totals(bats)
    for student in students:
        earned = (student.points + WRITTEN_MARK * student.written) * (0.8 if student.late else 1)
        assert float(grades[student.id]) == pytest.approx(100 * earned / MOST, abs=0.01)
        named = {m.outcome.cell[:-5]: m.outcome.mistake for m in graded[student.id].marks}
        assert student.mistakes.items() <= named.items()
    assert sum(bool(total.repairs) for total in graded.values()) > 15
    assert grades["2001"] == grades["2002"] == ""
    assert "2001" in told and "Åbsent" in output.read_text("utf-8-sig")

    run("fieldlab", "feedback", BATS, "--zip", cwd=bats.root)
    names = zipfile.ZipFile(bats.root / "feedback" / f"{BATS}.zip").namelist()
    expected = {
        "canvas": "student0001simulated_1001_feedback.html",
        "moodle": "Simulated Student0001_1001_assignsubmission_file_/feedback.html",
    }
    assert len(names) == 29 and expected[lms] in names
