"""A new course folder, and a new assignment in one."""

import re
import shutil
from pathlib import Path
from string import Template
from typing import TYPE_CHECKING

from autograder import TEMPLATE
from autograder.errors import FieldlabError
from autograder.fingerprints import files_under

if TYPE_CHECKING:
    from autograder.folder import CourseFolder

HERE = Path(__file__).parent
FOLDERS = ["course", "utils", "source_notebooks"]
FILES = ["nbgrader_config.py", "fieldlab.toml"]


def init(folder: Path) -> None:
    if folder.is_file() or (folder.exists() and any(p.name != ".git" for p in folder.iterdir())):
        raise FieldlabError(f"{folder} is not empty: name a new folder.")
    paths = [path for name in FOLDERS for path in files_under(TEMPLATE / name)]
    for path in [*paths, *(TEMPLATE / name for name in FILES)]:
        target = folder / path.relative_to(TEMPLATE)
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(path, target)
    shutil.copyfile(HERE / "gitignore.txt", folder / ".gitignore")


def new(course: "CourseFolder", name: str) -> list[Path]:
    """An assignment with one worked task of each kind. Returns its two files."""
    if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9_-]{0,39}", name):
        raise FieldlabError("Use up to 40 letters, digits and hyphens in the name, as in 6-owls.")
    if not (course.root / "utils" / "tasks").is_dir():
        raise FieldlabError("This course has no utils/tasks: start one with `fieldlab init DIR`.")
    module = "lesson_" + name.lower().replace("-", "_")
    stem = re.sub(r"^\d+[-_](?=.)", "", name)
    files = {
        course.path("source", name) / f"{stem}.ipynb": "notebook.json",
        course.root / "utils" / f"{module}.py": "tasks.txt",
    }
    for path in [course.path("source", name), *files]:
        if path.exists():
            raise FieldlabError(f"{path} exists already: choose another name.")
    for path, template in files.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        text = Template((HERE / template).read_text("utf-8")).substitute(name=name, module=module)
        path.write_text(text, "utf-8")
    return list(files)
