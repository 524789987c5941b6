"""Rebuild what a student handed in: the released notebooks, with the student's work put in."""

from dataclasses import dataclass
from pathlib import Path

from autograder.cells import Cell, Notebook
from autograder.limits import Limits
from autograder.repair import text
from autograder.repair.choose import choose_notebooks
from autograder.repair.unpack import files_beside, unpack_folder


@dataclass(frozen=True)
class Repaired:
    notebooks: dict[str, list[Cell]]  # one that was not handed in is absent
    files: dict[str, bytes]  # the student's other files, by their path from the notebook
    notes: list[str]  # a sentence for each repair


def repair(folder: Path, released: dict[str, Notebook], limits: Limits) -> Repaired:
    """Raises CannotGrade for work that is unreadable, foreign, over a limit or ambiguous."""
    files = unpack_folder(folder, limits)
    try:
        chosen, notes = choose_notebooks(files, released, limits)
    finally:
        text.forget()
    for name, version in chosen.items():
        prefix = f"{name}.ipynb: " if len(released) > 1 else ""
        notes += [prefix + note for note in version.notes]
    return Repaired(
        {name: version.cells for name, version in chosen.items()},
        files_beside([version.file for version in chosen.values()], files),
        list(dict.fromkeys(notes)),
    )
