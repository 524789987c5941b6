"""What is known of each collected submission. It is kept where no student's file can reach."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from autograder.errors import FieldlabError
from autograder.kit.student.checking.records import Record
from autograder.model.settings import Settings
from autograder.model.stored import read_stored, write_stored
from autograder.support.terminal import listing, quoted

if TYPE_CHECKING:
    from autograder.model.folder import CourseFolder

T = TypeVar("T")
FORMAT = 2  # format 1 lacks some fields, and is read as it is
UNREADABLE = "unreadable"  # in place of a due date; it sorts after any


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
    file_stem: str = ""  # the whole name, where the assignment's title was taken off it
    canvas_file: str = ""  # the name under which Canvas takes a feedback file back
    upload: int = 0  # Canvas numbers files as they come
    lms_digest: str = ""  # of the LMS's latest version; a mailed one may have replaced it
    downloaded_at: list[float] = field(default_factory=list)  # by its newest file, and by the zip
    # From Moodle's worksheet:
    is_group: bool = False
    due: str = ""  # ISO: an extension or an override
    doubt: str = ""  # why a person has to say whether this work counts
    listed_at: float = 0  # when that worksheet was saved


@dataclass(frozen=True)
class Collection(Record):
    """All by student id. Work that came through nbgrader's exchange has no receipt."""

    receipts: dict[str, Receipt] = field(default_factory=dict)
    absent: dict[str, Receipt] = field(default_factory=dict)  # in the worksheet, with no own work
    groups: dict[str, list[str]] = field(default_factory=dict)  # the members, by group
    unfinished: dict[str, str] = field(default_factory=dict)  # the download that was interrupted


def records_folder(course: "CourseFolder", assignment: str) -> Path:
    return course.root / "collected" / assignment


def read_collection(course: "CourseFolder", assignment: str) -> Collection:
    path = records_folder(course, assignment) / "receipts.json"
    return read_stored(path, Collection, FORMAT, "delete it and collect again")


def read_receipts(course: "CourseFolder", assignment: str) -> dict[str, Receipt]:
    return read_collection(course, assignment).receipts


def write_collection(course: "CourseFolder", assignment: str, collection: Collection) -> None:
    write_stored(records_folder(course, assignment) / "receipts.json", collection, FORMAT)


def require_finished(course: "CourseFolder", assignment: str) -> Collection:
    """After an interruption, some work may stand beside an older version's receipt."""
    collection = read_collection(course, assignment)
    if collection.unfinished:
        download = quoted(min(collection.unfinished.values()))
        raise FieldlabError(
            f"Collecting was interrupted before it had {listing(sorted(collection.unfinished))}. "
            f"Run `fieldlab collect {quoted(assignment)} {download}` again."
        )
    return collection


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
