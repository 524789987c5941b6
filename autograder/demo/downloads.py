"""A simulated download, named and laid out as Canvas makes it."""

import re
from collections.abc import Iterable
from pathlib import Path

from autograder.demo.damage import zip_files

# Of each student: the id, the name with the given name first, the files, and whether it is late.
Class = Iterable[tuple[int | str, str, dict[str, bytes], bool]]


def write_canvas_zip(path: Path, students: Class) -> Path:
    """Canvas has no folders, so a student who has some uploads a zip."""
    packed: dict[str, bytes] = {}
    for number, name, files, late in students:
        if any("/" in file for file in files):
            files = {"work.zip": zip_files(files)}
        prefix = re.sub(r"\W", "", sortable_name(name).lower()) + ("_LATE" if late else "")
        for file, content in files.items():
            packed[f"{prefix}_{number}_{900_000 + len(packed)}_{file}"] = content
    path.write_bytes(zip_files(packed))
    return path


def sortable_name(name: str) -> str:
    given, _, family = name.rpartition(" ")
    return f"{family}, {given}" if given else family
