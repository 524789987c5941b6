"""Listing files without their clutter, and writing them whole or not at all."""

import contextlib
import functools
import os
import re
import shutil
import stat
from collections.abc import Callable, Iterable, Iterator, Mapping
from fnmatch import translate
from pathlib import Path, PurePath
from typing import Any

CLUTTER = (
    *(".ipynb_checkpoints", ".virtual_documents", "__pycache__", "*.pyc", ".git", ".venv"),
    *("__MACOSX", ".DS_Store", "._*", "Thumbs.db", "desktop.ini"),
)
Contents = Mapping[str, bytes | Path]  # by relative name: what to write, or a file to copy


def is_clutter(path: PurePath, more: Iterable[str] = ()) -> bool:
    """`more` are further globs."""
    return any(map(_matcher(*CLUTTER, *more), path.parts))


@functools.cache
def _matcher(*globs: str) -> Callable[[str], Any]:
    return re.compile("|".join(map(translate, globs))).match


def files_under(folder: Path, ignore: Iterable[str] = ()) -> Iterator[Path]:
    is_ignored = _matcher(*CLUTTER, *ignore)
    for directory, folders, files in os.walk(folder):
        for names in (folders, files):
            names[:] = sorted(name for name in names if not is_ignored(name))
        yield from (Path(directory, name) for name in files)


def files_by_name(folder: Path, ignore: Iterable[str] = ()) -> dict[str, Path]:
    return {path.relative_to(folder).as_posix(): path for path in files_under(folder, ignore)}


def place(folder: Path, contents: Contents) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in contents.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, Path):
            shutil.copy(content, folder / name)
        else:
            (folder / name).write_bytes(content)


def remove(path: Path) -> None:
    """A file or a whole folder, if it is there."""
    _unlock(path)
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


def discard(folder: Path) -> None:
    """As much of a temporary folder as will go."""
    with contextlib.suppress(OSError, RecursionError):
        _unlock(folder)
    with contextlib.suppress(RecursionError):
        shutil.rmtree(folder, ignore_errors=True)


def _unlock(path: Path) -> None:
    """Windows keeps what is read-only."""
    if os.name == "nt" and path.exists():
        is_folder = path.is_dir() and not path.is_symlink()
        for each in [path, *(path.rglob("*") if is_folder else ())]:
            each.chmod(stat.S_IRWXU)


@contextlib.contextmanager
def staged(target: Path) -> Iterator[Path]:
    """A place to write a file or a folder, which replaces `target` once it is whole."""
    fresh = target.with_name(f".{target.name}.new")
    remove(fresh)
    target.parent.mkdir(parents=True, exist_ok=True)
    try:
        yield fresh
        if target.is_dir() or (os.name == "nt" and not os.access(target, os.W_OK)):
            remove(target)
        fresh.replace(target)
    finally:
        remove(fresh)
