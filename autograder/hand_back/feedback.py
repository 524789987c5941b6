"""One page for each student, in feedback/."""

import re
import secrets
import zipfile
from pathlib import Path

from autograder.hand_back.pages import prompt, write_page
from autograder.hand_back.totals import ClassTotals
from autograder.model.folder import CourseFolder
from autograder.model.receipts import Receipt
from autograder.model.results import PICTURES, Status, StudentTotal
from autograder.model.timestamps import SECRET, TIMESTAMP, exchange_files
from autograder.support.files import place
from autograder.support.terminal import track


def write_feedback(course: CourseFolder, students: ClassTotals) -> dict[str, Path]:
    """Returns each student's page. A page whose grade is out of date is removed."""
    assignment = students.assignment
    notebooks = sorted(path.stem for path in course.path("release", assignment).glob("*.ipynb"))
    submitted = {
        s.student: course.path("submitted", assignment, s.student) for s in students.totals
    }
    uses_exchange = any((folder / SECRET).exists() for folder in submitted.values())
    plan, pages = students.plan, {}
    prompts = {key: prompt(question, plan.files) for key, question in plan.questions.items()}
    for total in track(students.totals, len(students.totals), "Writing feedback"):
        folder, work = (
            course.path("feedback", assignment, total.student),
            submitted[total.student],
        )
        if total.status == Status.NOT_SUBMITTED:
            continue
        for old in [*(f"{name}.html" for name in notebooks), SECRET, TIMESTAMP]:
            (folder / old).unlink(missing_ok=True)
        if total.status == Status.NEEDS_GRADING:
            continue
        # The exchange finds feedback by the name of a notebook that the student handed in.
        name = next((n for n in notebooks if (work / f"{n}.ipynb").exists()), notebooks[0])
        pages[total.student] = folder / f"{name}.html"
        pictures = course.path("autograded", assignment, total.student) / PICTURES
        write_page(
            pages[total.student],
            "feedback.html",
            assignment=assignment,
            total=total,
            pictures=pictures,
            prompts=prompts,
        )
        if uses_exchange:
            _add_exchange_files(work, folder)
    return pages


def pack(course: CourseFolder, students: ClassTotals, pages: dict[str, Path]) -> Path:
    path = course.root / course.layout.feedback_directory / f"{students.assignment}.zip"
    path.parent.mkdir(exist_ok=True)
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for total in students.totals:
            if total.student in pages:
                receipt = students.receipts.get(total.student, Receipt())
                archive.writestr(_name_in_zip(total, receipt), pages[total.student].read_bytes())
    return path


def _name_in_zip(total: StudentTotal, receipt: Receipt) -> str:
    if receipt.moodle_folder:
        return f"{receipt.moodle_folder}/feedback.html"
    name = re.sub(r"\W+", "", total.name)
    return f"{name}_{total.student}_feedback.html".removeprefix("_")


def _add_exchange_files(work: Path, folder: Path) -> None:
    """`nbgrader release_feedback` stops at the first student without both."""
    place(folder, {TIMESTAMP: b"", SECRET: secrets.token_hex().encode(), **exchange_files(work)})
