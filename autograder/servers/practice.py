"""A student's own copy of the lessons, in the practice edition."""

import shutil
import tempfile
from pathlib import Path

from autograder import TEMPLATE
from autograder.errors import FieldlabError
from autograder.fingerprints import files_under


def make_copy(folder: Path) -> list[Path]:
    """Adds whatever is missing, and overwrites nothing. Returns the notebooks."""
    sources = sorted((TEMPLATE / "source_notebooks").glob("*/*.ipynb"))
    if (folder / "nbgrader_config.py").exists() or folder.is_file():
        raise FieldlabError(f"{folder} is in use for something else: name a folder of your own.")
    for source in sources:
        lesson = folder / source.parent.name
        if not ((lesson / source.name).exists() and (lesson / "course" / "checks.json").exists()):
            _add_lesson(lesson)
    return [folder / source.parent.name / source.name for source in sources]


def _add_lesson(lesson: Path) -> None:
    from autograder.folder import CourseFolder  # slow to import, and needed only the first time
    from autograder.release import build

    with tempfile.TemporaryDirectory() as temporary:
        fresh = Path(temporary, lesson.name)
        build(CourseFolder.open(TEMPLATE), lesson.name, fresh, "practice")
        for path in files_under(fresh):
            if not (target := lesson / path.relative_to(fresh)).exists():
                target.parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(path, target)
