"""Digests that tell whether something changed since it was released or graded."""

import hashlib
import os
from collections.abc import Iterator, Sequence
from fnmatch import fnmatch
from pathlib import Path

CLUTTER = ("__pycache__", ".ipynb_checkpoints", "*.pyc", ".DS_Store")
LARGE = 64 * 2**20  # beyond this a file is known by its size and date, so no upload stalls us


def files_under(folder: Path, ignore: Sequence[str] = CLUTTER) -> Iterator[Path]:
    for directory, folders, files in os.walk(folder):
        for names in (folders, files):
            names[:] = sorted(n for n in names if not any(fnmatch(n, glob) for glob in ignore))
        yield from (Path(directory, name) for name in files)


def of_values(*values: object) -> str:
    return hashlib.sha256(ascii(values).encode()).hexdigest()


def of_folder(folder: Path) -> str:
    paths = files_under(folder)
    return of_values([(path.relative_to(folder).as_posix(), of_file(path)) for path in paths])


def of_file(path: Path) -> str:
    if not path.is_file() or not os.access(path, os.R_OK):
        return ""
    if (facts := path.stat()).st_size > LARGE:
        return of_values(facts.st_size, facts.st_mtime_ns)
    return hashlib.sha256(path.read_bytes()).hexdigest()
