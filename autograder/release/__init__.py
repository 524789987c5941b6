"""Source notebooks into what students get."""

import json
import shutil
import tempfile
from pathlib import Path
from typing import Literal

from sqlalchemy import delete, insert, select

from autograder import fingerprints
from autograder.catalogue import read_catalogue
from autograder.cells import Notebook
from autograder.folder import CourseFolder
from autograder.gradebook import RELEASES, open_gradebook
from autograder.gradebook.structure import find_assignment, save_structure
from autograder.release.generate import generate

Edition = Literal["graded", "practice"]


def build(
    course: CourseFolder, assignment: str, target: Path, edition: Edition = "graded"
) -> dict[str, Notebook]:
    """Replaces `target` with the hand-out, unless building it fails. Returns the masters."""
    with tempfile.TemporaryDirectory() as temporary:
        built = Path(temporary, assignment)
        masters = generate(course, assignment, built)
        if any(master.has_referee for master in masters.values()):
            _add_course_package(course, masters, built / "course", edition)
        if target.exists():
            shutil.rmtree(target)
        shutil.copytree(built, target)
    return masters


def release(course: CourseFolder, assignment: str, zipped: bool = False) -> list[str]:
    """Builds release/ and updates the gradebook. Returns notes on changes to graded work."""
    with course.lock, open_gradebook(course) as db:
        fingerprint = _fingerprint(course, assignment)
        folder = course.path("release", assignment)
        masters = build(course, assignment, folder)
        if zipped or Path(f"{folder}.zip").exists():  # an earlier one must not go stale
            shutil.make_archive(str(folder), "zip", folder.parent, folder.name)
        notes = save_structure(course, db, assignment, masters)
        db.execute(delete(RELEASES).filter_by(assignment=assignment))
        db.execute(insert(RELEASES).values(assignment=assignment, fingerprint=fingerprint))
        db.commit()
    return notes


def is_released(course: CourseFolder, assignment: str) -> bool:
    """Whether the release is there, and not older than its source as far as we know."""
    with open_gradebook(course) as db:
        stored = find_assignment(db, assignment)
        names = [notebook.name for notebook in stored.notebooks] if stored else []
        built_from = db.scalar(select(RELEASES.c.fingerprint).filter_by(assignment=assignment))
    folder = course.path("release", assignment)
    if not names or not all((folder / f"{name}.ipynb").exists() for name in names):
        return False
    return built_from in (None, _fingerprint(course, assignment))  # None: nbgrader released it


def _add_course_package(
    course: CourseFolder, masters: dict[str, Notebook], target: Path, edition: Edition
) -> None:
    if (course.root / "course").is_dir():
        ignore = shutil.ignore_patterns(*fingerprints.CLUTTER)
        shutil.copytree(course.root / "course", target, ignore=ignore)
        catalogue = read_catalogue(course.root, masters)
        checks = {task_id: task[edition] for task_id, task in catalogue.items()}
        (target / "checks.json").write_text(json.dumps(checks))


def _fingerprint(course: CourseFolder, assignment: str) -> str:
    folders = course.path("source", assignment), course.root / "course", course.root / "utils"
    return fingerprints.of_values(*map(fingerprints.of_folder, folders))
