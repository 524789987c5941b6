"""What is known of each collected submission. It is kept where no student's file can reach."""

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from autograder.errors import FieldlabError

if TYPE_CHECKING:
    from autograder.folder import CourseFolder

FORMAT = 1


@dataclass(frozen=True)
class Receipt:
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
        return {student: Receipt(**fields) for student, fields in stored["receipts"].items()}
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise FieldlabError(f"{path} is damaged: delete it and collect again.") from error


def write_receipts(course: "CourseFolder", assignment: str, receipts: dict[str, Receipt]) -> None:
    path = records_folder(course, assignment) / "receipts.json"
    stored = {"format": FORMAT, "receipts": {s: vars(r) for s, r in sorted(receipts.items())}}
    path.parent.mkdir(parents=True, exist_ok=True)
    path.with_suffix(".new").write_text(json.dumps(stored, indent=1))
    path.with_suffix(".new").replace(path)
