"""Read a submission's files into memory, with zips unpacked and within the limits."""

import io
import os
import re
import stat
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from autograder.errors import CannotGrade
from autograder.limits import MB, Limits

CLUTTER = {".ipynb_checkpoints", "__pycache__", "__MACOSX", ".DS_Store", ".git", ".venv"}
BOOKKEEPING = {"timestamp.txt", "submission_secret.txt"}
ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, ValueError)
# Python unpacks the other methods with no bound on memory.
BOUNDED_METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
# Clutter does not count as files, but listing it takes time too.
ENTRIES_PER_FILE = 50


@dataclass(frozen=True)
class File:
    path: PurePosixPath  # where it would be with every zip unpacked in place
    shown: str  # where it is, for people: "work.zip/bats.ipynb"
    content: bytes
    fault: str = ""  # why a zip could not be opened

    @property
    def is_notebook(self) -> bool:
        """Browsers and mail programs add `.txt` or `.json` to the name, or drop the suffix."""
        suffix = self.path.suffix.lower()
        if suffix in ("", ".txt", ".json"):
            return b'"cell_type"' in self.content and b'"nbformat"' in self.content
        return suffix == ".ipynb"


@dataclass
class Allowance:
    """Counts one submission's files against the limits, before each is read."""

    limits: Limits
    files: int = 0
    size: int = 0

    def spend(self, size: int, depth: int, files: int = 1) -> None:
        self.files += files
        self.size += size
        if self.files > self.limits.files:
            raise over_limit(f"The submission has more than {self.limits.files} files", "files")
        if self.size > self.limits.unpacked_mb * MB:
            fault = f"The submission unpacks to more than {self.limits.unpacked_mb} MB"
            raise over_limit(fault, "unpacked_mb")
        if depth > self.limits.nesting:
            fault = f"The submission has folders or zips more than {self.limits.nesting} deep"
            raise over_limit(fault, "nesting")


def over_limit(fault: str, limit: str) -> CannotGrade:
    return CannotGrade(f"{fault} (the limit `{limit}` in fieldlab.toml).")


def safe_path(name: str) -> PurePosixPath:
    """A relative path that stays inside its folder and that any file system can hold."""
    name = re.sub(r'[\x00-\x1f\x7f:*?"<>|\ud800-\udfff]', "_", name)
    parts = [part for part in re.split(r"[/\\]", name) if part.strip(". ")]
    return PurePosixPath(*(p.encode()[-200:].decode(errors="ignore") for p in parts or ["_"]))


def is_clutter(path: PurePosixPath) -> bool:
    return not CLUTTER.isdisjoint(path.parts) or path.name.startswith("._")


def is_link(member: zipfile.ZipInfo) -> bool:
    return stat.S_ISLNK(member.external_attr >> 16)


def read_member(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bytes:
    """Never more than the size that the zip declares, which may be a lie."""
    if member.compress_type not in BOUNDED_METHODS:
        raise zipfile.BadZipFile("it uses an unusual kind of compression")
    if member.flag_bits & 1:
        raise zipfile.BadZipFile("it needs a password")
    with archive.open(member) as stream:
        return stream.read(member.file_size)


def unpack_folder(folder: Path, limits: Limits) -> list[File]:
    return list(_read_folder(folder, PurePosixPath(), Allowance(limits)))


def _read_folder(folder: Path, inside: PurePosixPath, allowance: Allowance) -> Iterator[File]:
    depth = len(inside.parts)
    allowance.spend(0, depth, files=0)
    try:
        for entry in sorted(os.scandir(folder), key=lambda entry: entry.name):
            path = inside / safe_path(entry.name)
            if is_clutter(path) or path.name in BOOKKEEPING:
                continue
            if entry.is_dir(follow_symlinks=False):
                yield from _read_folder(Path(entry), path, allowance)
            elif entry.is_file(follow_symlinks=False):
                allowance.spend(entry.stat().st_size, depth)
                yield from _expand(File(path, str(path), Path(entry).read_bytes()), allowance)
    except OSError as error:
        raise CannotGrade(f"The submission cannot be read: {error.strerror}.") from error


def _expand(file: File, allowance: Allowance) -> list[File]:
    """The file itself, or what it holds if it is a zip."""
    if file.path.suffix.lower() not in (".zip", ".ipynb") or not file.content.startswith(b"PK"):
        return [file]
    if file.content.count(b"PK\1\2") > ENTRIES_PER_FILE * allowance.limits.files:
        allowance.spend(0, 0, files=allowance.limits.files + 1)
    files = []
    try:
        with zipfile.ZipFile(io.BytesIO(file.content)) as archive:
            for member in archive.infolist():
                path = safe_path(member.filename)
                is_folder = member.filename.endswith(("/", "\\"))
                if is_folder or is_link(member) or is_clutter(path) or path.name in BOOKKEEPING:
                    continue
                shown = f"{file.shown}/{path}"
                allowance.spend(member.file_size, shown.count("/"))
                inner = File(file.path.parent / path, shown, read_member(archive, member))
                files += _expand(inner, allowance)
    except ZIP_ERRORS as error:
        fault = f"{file.shown} cannot be unpacked: {str(error) or 'it is cut short'}."
        return [File(file.path, file.shown, file.content, fault)]
    # A zip without notebooks may be data that the student's code opens as it is.
    return files if any(inner.is_notebook for inner in files) else [file, *files]


def files_beside(notebooks: list[File], files: list[File]) -> dict[str, bytes]:
    """The files that the notebooks can reach without `..`, apart from copies of the course."""
    found: dict[PurePosixPath, bytes] = {}
    for folder in dict.fromkeys(notebook.path.parent for notebook in notebooks):
        for file in files:
            if file.path.parent.is_relative_to(folder) and not file.is_notebook:
                found.setdefault(file.path.relative_to(folder), file.content)
    folders = {parent for path in found for parent in path.parents}
    return {
        str(path): content
        for path, content in found.items()
        if "course" not in path.parent.parts and path not in folders
    }
