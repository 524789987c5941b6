"""What is known of each collected submission. It is kept where no student's file can reach."""

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from autograder.errors import FieldlabError
from autograder.kit.student.checking.records import Record, parse
from autograder.model.settings import Settings
from autograder.support.files import staged

if TYPE_CHECKING:
    from autograder.model.folder import CourseFolder

T = TypeVar("T")
FORMAT = 1


@dataclass(frozen=True)
class Receipt(Record):
    name: str = ""
    lms: str = ""  # "canvas", "moodle", or empty for a plain folder
    lms_id: str = ""
    marked_late: bool = False
    moodle_folder: str = ""  # the name under which Moodle takes feedback files back
    refused: str = ""  # why the latest submission was not taken
    email: str = ""
    submitted_at: str = ""  # ISO, from Moodle's worksheet, which names no time zone
    collected_at: str = ""  # ISO
    digests: list[str] = field(default_factory=list)  # of each version, the current one last


def records_folder(course: "CourseFolder", assignment: str) -> Path:
    return course.root / "collected" / assignment


def read_receipts(course: "CourseFolder", assignment: str) -> dict[str, Receipt]:
    """By student id. Work that came through nbgrader's exchange has none."""
    path = records_folder(course, assignment) / "receipts.json"
    if not path.exists():
        return {}
    try:
        stored = json.loads(path.read_bytes())
        if stored["format"] != FORMAT:
            raise FieldlabError(f"{path} is from a newer Fieldlab: upgrade to read it.")
        return parse(dict[str, Receipt], stored["receipts"])
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise FieldlabError(f"{path} is damaged: delete it and collect again.") from error


def write_receipts(course: "CourseFolder", assignment: str, receipts: dict[str, Receipt]) -> None:
    path = records_folder(course, assignment) / "receipts.json"
    stored = {"format": FORMAT, "receipts": {s: vars(r) for s, r in sorted(receipts.items())}}
    with staged(path) as fresh:
        fresh.write_text(json.dumps(stored, indent=1))


def unknown_students(
    settings: Settings, assignment: str, receipts: dict[str, Receipt], students: list[str]
) -> list[str]:
    """Those named in the settings who have handed in nothing: perhaps mistyped."""
    named = {*settings.extensions.get(assignment, {}), *settings.days_late.get(assignment, {})}
    known = {key for student in students for key in _names(student, receipts.get(student))}
    return sorted(named - known)


def entry_for(student: str, receipt: Receipt, table: dict[str, T]) -> T | None:
    """In a table of the settings, which may name them in several ways."""
    return next((table[name] for name in _names(student, receipt) if name in table), None)


def _names(student: str, receipt: Receipt | None) -> list[str]:
    keys = [student, receipt.lms_id, receipt.email] if receipt else [student]
    return [key.casefold() for key in keys if key]
