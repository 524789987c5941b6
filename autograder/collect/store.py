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
    receipt = submission.receipt
    if before:
        receipt = replace(receipt if receipt.lms else before, digests=before.digests, refused="")
    try:
        files = _read(submission, limits)
    except CannotGrade as error:
        folder.mkdir(parents=True, exist_ok=True)  # so that the student is listed
        return replace(receipt, refused=str(error)), Change.REFUSED

    digest = _digest(files, submission.uploads)
    occupied = folder.is_dir() and any(folder.iterdir())
    if before and occupied and digest in before.digests:
        if digest != before.digests[-1]:
            return before, Change.OUTDATED
        # The folder stays as it is, with whatever the instructor has mended in it.
        return replace(
            receipt,
            name=receipt.name if receipt.email else before.name,
            email=receipt.email or before.email,
            submitted_at=receipt.submitted_at or before.submitted_at,
            collected_at=before.collected_at,
        ), Change.UNCHANGED

    if folder.is_dir():
        if occupied:
            earlier.mkdir(parents=True, exist_ok=True)
            free = next(n for n in count(1) if not (earlier / str(n)).exists())
            shutil.move(folder, earlier / str(free))
        else:
            folder.rmdir()
    with staged(folder) as fresh:
        place(fresh, {str(path): content for path, content in files.items()})
    now = datetime.now(UTC).isoformat(timespec="seconds")
    receipt = replace(receipt, collected_at=now, digests=[*receipt.digests, digest])
    return receipt, Change.UPDATED if occupied else Change.NEW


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
