"""Opens a course folder of format 1, which held its own copy of the engine."""

import json
import shutil
from datetime import datetime
from pathlib import Path

from autograder.authoring import template
from autograder.model.folder import CourseFolder
from autograder.model.manifest import write_manifest
from autograder.support.files import place, remove, staged
from autograder.support.terminal import listing

ENGINE = ("course/checking/", "course/drawing/", "utils/tasks/", "utils/__init__.py")
SIGNS = ["course/drawing/explorer.py", "utils/tasks/function.py", "course/checking/visible.py"]


def migrate(course: CourseFolder) -> list[str]:
    """Returns what to tell the teacher. After an interruption it goes on where it was."""
    if not (_is_format_1(course.root) or _stray_gradebook(course)):
        return []
    with course.lock:
        lines = _fetch_gradebook(course)
        return lines + _replace_engine(course) if _is_format_1(course.root) else lines


def _is_format_1(root: Path) -> bool:
    return any((root / sign).exists() for sign in SIGNS)


def _replace_engine(course: CourseFolder) -> list[str]:
    root, links = course.root, template.links()
    shipped: dict[str, str] = json.loads(Path(__file__).with_name("format_1.json").read_bytes())
    engine = [name for name in shipped if name.startswith(ENGINE) and (root / name).exists()]
    engine = [
        n
        for n in engine
        if n not in links or template.digest(root / n) != template.digest(links[n])
    ]
    edited = [name for name in engine if template.digest(root / name) != shipped[name]]
    backup = root / "backups" / f"format-1-{datetime.now():%Y-%m-%d-%H%M%S}"
    kept = [*engine, *(n for n in ["gradebook.db"] if (root / n).exists())]
    place(backup, {name: root / name for name in kept})
    write_manifest(
        root, {n: d for n, d in shipped.items() if not n.startswith(ENGINE) and n not in links}
    )
    # The engine does not read utils/__init__.py, so whatever a teacher added there can stay.
    theirs = {"course/__init__.py", "utils/__init__.py"} - (set(engine) - set(edited))
    place(
        root, {n: path for n, path in links.items() if n not in theirs or not (root / n).exists()}
    )
    for name in sorted(set(engine) - set(links), key=SIGNS.__contains__):
        remove(root / name)
    where = backup.relative_to(root).as_posix()
    lines = [f"This course now uses the installed engine. The old one and the gradebook: {where}"]
    if lost := [name for name in edited if name not in theirs]:
        lines.append(
            f"You had edited {listing(lost)}. Those edits no longer apply; they are in that backup."
        )
    return [*lines, "`fieldlab upgrade` brings newer versions of the lessons."]


def _stray_gradebook(course: CourseFolder) -> Path | None:
    """A `?` in the course's path used to cut the gradebook's path short, and `%20` to change it."""
    if not set("?%") & set(str(course.root)) or (course.root / "gradebook.db").exists():
        return None
    from sqlalchemy import make_url

    stray = Path(make_url(f"sqlite:///{course.root}/gradebook.db").database or "")
    is_default = "db_url" not in course.config.CourseDirectory
    return stray if is_default and stray.is_file() and (course.root / "release").is_dir() else None


def _fetch_gradebook(course: CourseFolder) -> list[str]:
    if not (stray := _stray_gradebook(course)):
        return []
    with staged(course.root / "gradebook.db") as fresh:
        shutil.copyfile(stray, fresh)
    return [f"The gradebook was outside the course, at {stray}. It is now copied to gradebook.db."]
