"""Tell from the names in a download whose each file is."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from autograder.collect.download import Entry
from autograder.model.receipts import Receipt

CANVAS = re.compile(
    r"(?:(?P<name>[^A-Z\s.-]*?)_)??(?P<late>LATE_|late_)?(?P<id>anon_[A-Za-z0-9]+|[0-9]+)_"
    r"(?:(?P<upload>[0-9]+)_|(?=(?:text|link)\.html$))(?P<file>.+)"
)
MOODLE = re.compile(
    r"(?P<name>.*?)_(?P<id>[0-9]+)_assignsubmission_(?P<plugin>[a-z]+)(?:_(?P<file>.*))?"
)
COPY_MARK = re.compile(r" ?\(\d+\)$|-Copy\d+$")


@dataclass
class Submission:
    receipt: Receipt
    files: list[tuple[str, Entry]] = field(default_factory=list)  # with their paths in the folder
    uploads: set[str] = field(default_factory=set)  # Canvas numbers each, equal files too


@dataclass(frozen=True)
class Claim:
    receipt: Receipt
    path: tuple[str, ...]
    upload: str = ""


def sort_by_student(
    entries: list[Entry], assignment: str, notebooks: list[str]
) -> tuple[list[Submission], list[Entry]]:
    """The submissions, and the files that are nobody's."""
    paths = [entry.parts for entry in entries]
    while not (claims := _lms_claims(paths, _moodle) or _lms_claims(paths, _canvas)):
        if not _is_wrapped(paths, assignment, notebooks):
            claims = _plain_claims(paths, assignment, notebooks)
            break
        paths = [path[1:] for path in paths]
    submissions: dict[str, Submission] = {}
    for entry, claim in zip(entries, claims, strict=True):
        if claim:
            key = claim.receipt.lms_id or claim.receipt.name
            submission = submissions.setdefault(key, Submission(claim.receipt))
            submission.files.append(("/".join(claim.path), entry))
            submission.uploads.add(claim.upload)
            if claim.receipt.marked_late:
                submission.receipt = claim.receipt
    strays = [entry for entry, claim in zip(entries, claims, strict=True) if not claim]
    return list(submissions.values()), strays


def _canvas(path: tuple[str, ...]) -> Claim | None:
    if not (found := CANVAS.fullmatch(path[0])):
        return None
    receipt = Receipt(found["name"] or "", "canvas", found["id"], marked_late=bool(found["late"]))
    return Claim(receipt, (found["file"], *path[1:]), found["upload"] or "")


def _moodle(path: tuple[str, ...]) -> Claim | None:
    if not (found := MOODLE.fullmatch(path[0])):
        return None
    folder = f"{found['name']}_{found['id']}_assignsubmission_file_"
    receipt = Receipt(found["name"], "moodle", found["id"], moodle_folder=folder)
    return Claim(receipt, (found["file"], *path[1:]) if found["file"] else path[1:])


def _lms_claims(
    paths: list[tuple[str, ...]], claim: Callable[[tuple[str, ...]], Claim | None]
) -> list[Claim | None]:
    """Nothing, unless the names are mostly this LMS's."""
    claims = [claim(path) for path in paths]
    people = {(c.receipt.lms_id, c.receipt.name) for c in claims if c}
    others = {
        path[0]
        for path, claimed in zip(paths, claims, strict=True)
        if not claimed and path[-1].lower().endswith(".ipynb")
    }
    # In `ada_2027_01_bats.ipynb` and `bo_2027_01_bats.ipynb`, 2027 is nobody's id.
    ids_are_personal = len(dict(people)) == len(people) or claim is _moodle
    return claims if people and len(people) >= len(others) and ids_are_personal else []


def _is_wrapped(paths: list[tuple[str, ...]], assignment: str, notebooks: list[str]) -> bool:
    """Everything is in one folder, and that is the class's rather than a single student's."""
    if len({path[0] for path in paths}) != 1 or min(map(len, paths)) < 2:
        return False
    inside = {path[1] for path in paths}
    if any(CANVAS.fullmatch(part) or MOODLE.fullmatch(part) for part in paths[0][1:] + (*inside,)):
        return True
    handed_in = sum(path[-1].lower().endswith((".ipynb", ".zip")) for path in paths)
    return handed_in > 1 and inside.isdisjoint([assignment, *(f"{n}.ipynb" for n in notebooks)])


def _plain_claims(
    paths: list[tuple[str, ...]], assignment: str, notebooks: list[str]
) -> list[Claim | None]:
    titles = "|".join(map(re.escape, sorted([assignment, *notebooks], key=len, reverse=True)))
    title = re.compile(rf"(?<![^\W_])({titles})(?![^\W_])", re.IGNORECASE)

    def owner(path: tuple[str, ...]) -> str:
        if len(path) > 1:
            return path[0]
        return title.sub("", COPY_MARK.sub("", PurePosixPath(path[0]).stem)).strip(" ._-")

    students = {owner(p) for p in paths if len(p) > 1 or p[0].lower().endswith((".ipynb", ".zip"))}
    # nbgrader's own layout: student/assignment/file, beside that student's other assignments.
    nested = {path[0] for path in paths if len(path) > 2 and path[1] == assignment}

    def claim(path: tuple[str, ...]) -> Claim | None:
        name = owner(path)
        if not name or name not in students or name.startswith("."):
            return None
        if path[0] in nested:
            return Claim(Receipt(name), path[2:]) if path[1] == assignment else None
        return Claim(Receipt(name), path[1:] or path)

    return [claim(path) for path in paths]
