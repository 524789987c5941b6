"""Put one submission into submitted/, keeping what was there before."""

import hashlib
import shutil
from dataclasses import replace
from datetime import UTC, datetime
from enum import StrEnum
from itertools import count
from pathlib import Path, PurePosixPath

from autograder.collect.layouts import Submission
from autograder.errors import CannotGrade
from autograder.model.limits import Limits
from autograder.model.receipts import Receipt
from autograder.repair.unpack import Allowance
from autograder.support.archives import ZIP_ERRORS, safe_path
from autograder.support.files import place, staged


class Change(StrEnum):
    NEW = "new"
    UPDATED = "updated"
    UNCHANGED = "unchanged"
    OUTDATED = "older than what is collected"
    REFUSED = "refused"


def store(
    submission: Submission, before: Receipt | None, folder: Path, earlier: Path, limits: Limits
) -> tuple[Receipt, Change]:
    """`earlier` is this student's place for the versions that are replaced."""
    new = submission.receipt
    try:
        files, fault = _read(submission, limits), ""
    except CannotGrade as error:
        files, fault = {}, str(error)
    digest = _digest(files, submission.uploads)
    occupied = folder.is_dir() and any(folder.iterdir())
    if before and (occupied or before.refused):
        if _is_older(new, before, digest):
            if files and digest not in before.digests:
                _write(earlier / f"older-{digest[:8]}", files)
            return before, Change.OUTDATED
        is_mailed_over = digest == before.lms_digest and _order(new, before) == 0
        if occupied and (is_mailed_over or before.digests[-1:] == [digest]):
            # The folder stays as it is, with whatever the instructor has mended in it.
            is_current = before.digests[-1] == digest
            return _same_version(
                new, before, digest
            ), Change.UNCHANGED if is_current else Change.OUTDATED
    receipt = _new_version(new, before or Receipt())
    if fault:
        folder.mkdir(parents=True, exist_ok=True)  # so that the student is listed
        return replace(receipt, refused=fault), Change.REFUSED
    if occupied:
        earlier.mkdir(parents=True, exist_ok=True)
        shutil.move(
            folder, earlier / str(next(n for n in count(1) if not (earlier / str(n)).exists()))
        )
    _write(folder, files)
    return replace(
        receipt,
        collected_at=datetime.now(UTC).isoformat(timespec="seconds"),
        digests=[*receipt.digests, digest],
        lms_digest=digest if new.lms else receipt.lms_digest,
    ), Change.UPDATED if occupied else Change.NEW


def _order(new: Receipt, before: Receipt) -> int:
    """By the LMS's own number or time: below 0 for an older version, and 0 if they do not tell."""
    if new.upload and before.upload:
        return new.upload - before.upload
    if new.submitted_at and before.submitted_at and new.submitted_at != before.submitted_at:
        return 1 if new.submitted_at > before.submitted_at else -1
    return 0


def _is_older(new: Receipt, before: Receipt, digest: str) -> bool:
    if order := _order(new, before):
        return order < 0
    if digest == before.lms_digest or before.digests[-1:] == [digest]:
        return False
    was_replaced = digest in before.digests
    has_same_time = bool(new.submitted_at) and new.submitted_at == before.submitted_at
    if was_replaced and (new.upload or has_same_time or not before.downloaded_at):
        return True
    is_comparable = was_replaced or (new.lms and new.lms == before.lms)
    return bool(is_comparable) and new.downloaded_at < before.downloaded_at


def _new_version(new: Receipt, before: Receipt) -> Receipt:
    """What the LMS said of lateness still applies to work that comes by mail."""
    if before.lms and not new.lms:
        return replace(before, refused="", doubt="", downloaded_at=new.downloaded_at)
    receipt = replace(new, digests=before.digests, lms_digest=before.lms_digest)
    if new.listed_at >= before.listed_at:
        return receipt
    listed = {
        name: getattr(before, name) for name in ("name", "email", "is_group", "due", "listed_at")
    }
    return replace(receipt, **listed)


def _same_version(new: Receipt, before: Receipt, digest: str) -> Receipt:
    is_told = new.listed_at >= before.listed_at and before.digests[-1] == digest
    receipt = _new_version(new, before)
    return replace(
        receipt,
        submitted_at=new.submitted_at or before.submitted_at,
        doubt=receipt.doubt
        if is_told and (new.submitted_at or not before.submitted_at)
        else before.doubt,
        due=receipt.due if new.submitted_at or not before.submitted_at else before.due,
        collected_at=before.collected_at,
        downloaded_at=max(new.downloaded_at, before.downloaded_at),
        lms_digest=digest if new.lms else before.lms_digest,
    )


def _write(folder: Path, files: dict[PurePosixPath, bytes]) -> None:
    with staged(folder) as fresh:
        place(fresh, {str(path): content for path, content in files.items()})


def _read(submission: Submission, limits: Limits) -> dict[PurePosixPath, bytes]:
    allowance = Allowance(limits)
    for name, entry in submission.files:
        allowance.spend(entry.size, name.count("/"))
    paths = [safe_path(name) for name, _ in submission.files]
    # Folded, because many file systems take `Bats.ipynb` and `bats.ipynb` for one file.
    taken = {str(parent).casefold() for path in paths for parent in path.parents}
    files = {}
    for number, (path, (_, entry)) in enumerate(zip(paths, submission.files, strict=True), 1):
        while str(path).casefold() in taken:
            path = path.with_stem(f"{path.stem}-{number}")
        taken.add(str(path).casefold())
        try:
            files[path] = entry.read() if entry.read else b""
        except ZIP_ERRORS as error:
            raise CannotGrade(f"{path} cannot be read from the download: {error}.") from error
    return files


def _digest(files: dict[PurePosixPath, bytes], uploads: set[str]) -> str:
    listing = sorted((str(path), hashlib.sha256(data).hexdigest()) for path, data in files.items())
    return hashlib.sha256(repr((listing, sorted(uploads))).encode()).hexdigest()[:32]
