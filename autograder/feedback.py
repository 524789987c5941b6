"""One page for each student, in feedback/."""

import re
import secrets
import shutil
import zipfile
from pathlib import Path

from autograder.collect.receipts import Receipt
from autograder.folder import CourseFolder
from autograder.pages import write_page
from autograder.progress import track
from autograder.results import Standing, Status
from autograder.standings import Class

SECRET, TIMESTAMP = "submission_secret.txt", "timestamp.txt"


def write_feedback(course: CourseFolder, students: Class) -> dict[str, Path]:
    """Returns each student's page. A page whose grade is out of date is removed."""
    assignment = students.assignment
    notebooks = sorted(path.stem for path in course.path("release", assignment).glob("*.ipynb"))
    submitted = {
        s.student: course.path("submitted", assignment, s.student) for s in students.standings
    }
    uses_exchange = any((folder / SECRET).exists() for folder in submitted.values())
    pages = {}
    for standing in track(students.standings, len(students.standings), "Writing feedback"):
        folder, work = (
            course.path("feedback", assignment, standing.student),
            submitted[standing.student],
        )
        if standing.status == Status.NOT_SUBMITTED:
            continue
        for old in [*(f"{name}.html" for name in notebooks), SECRET, TIMESTAMP]:
            (folder / old).unlink(missing_ok=True)
        if standing.status == Status.NEEDS_GRADING:
            continue
        # The exchange finds feedback by the name of a notebook that the student handed in.
        name = next((n for n in notebooks if (work / f"{n}.ipynb").exists()), notebooks[0])
        pages[standing.student] = folder / f"{name}.html"
        write_page(
            pages[standing.student], "feedback.html", assignment=assignment, standing=standing
        )
        if uses_exchange:
            _add_exchange_files(work, folder)
    return pages


def pack(course: CourseFolder, students: Class, pages: dict[str, Path]) -> Path:
    path = course.root / course.layout.feedback_directory / f"{students.assignment}.zip"
    path.parent.mkdir(exist_ok=True)
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for standing in students.standings:
            if standing.student in pages:
                receipt = students.receipts.get(standing.student, Receipt())
                archive.writestr(
                    _name_in_zip(standing, receipt), pages[standing.student].read_bytes()
                )
    return path


def _name_in_zip(standing: Standing, receipt: Receipt) -> str:
    if receipt.moodle_folder:
        return f"{receipt.moodle_folder}/feedback.html"
    name = re.sub(r"\W+", "", standing.name)
    return f"{name}_{standing.student}_feedback.html".removeprefix("_")


def _add_exchange_files(work: Path, folder: Path) -> None:
    """`nbgrader release_feedback` stops at the first student without both."""
    for name, otherwise in [(TIMESTAMP, ""), (SECRET, secrets.token_hex())]:
        if (work / name).is_file() and not (work / name).is_symlink():
            shutil.copyfile(work / name, folder / name)
        else:
            (folder / name).write_text(otherwise)
