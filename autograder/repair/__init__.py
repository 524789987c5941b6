"""Rebuild what a student handed in: the released notebooks, with the student's work put in."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from autograder.model.cells import Cell, Notebook
from autograder.model.limits import Limits
from autograder.repair.choose import choose_notebooks
from autograder.repair.unpack import files_beside, unpack_folder


@dataclass(frozen=True)
class Repaired:
    notebooks: dict[str, list[Cell]]  # one that was not handed in is absent
    files: dict[str, bytes]  # the student's other files, by their path from the notebook
    notes: list[str]  # a sentence for each repair
    added: list[Cell] = field(default_factory=list)  # prose outside the written answers
    documents: dict[str, bytes] = field(default_factory=dict)  # all other files, wherever they lie


def repair(
    folder: Path, released: dict[str, Notebook], limits: Limits, ignore: Sequence[str] = ()
) -> Repaired:
    """Raises CannotGrade for work that is unreadable, foreign, over a limit or ambiguous."""
    files = unpack_folder(folder, limits, ignore)
    chosen, versions, notes = choose_notebooks(files, released, limits)
    for name, version in chosen.items():
        prefix = f"{name}.ipynb: " if len(released) > 1 else ""
        notes += [prefix + note for note in version.notes]
    others = set(files).difference(version.file for version in versions)
    return Repaired(
        notebooks={name: version.cells for name, version in chosen.items()},
        files=files_beside([version.file for version in chosen.values()], files),
        notes=list(dict.fromkeys(notes)),
        added=[cell for version in versions for cell in version.added],
        documents={f.shown: f.content for f in files if f in others and not f.is_from_course},
    )
