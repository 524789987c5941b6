"""`fieldlab upgrade`: newer versions of the shipped lessons, where that can spoil nothing."""

from collections.abc import Iterator
from pathlib import Path

from autograder import TEMPLATE
from autograder.authoring import template
from autograder.errors import FieldlabError
from autograder.model.cells import read_notebook
from autograder.model.folder import CourseFolder
from autograder.model.manifest import read_manifest, write_manifest
from autograder.support import python_source
from autograder.support.files import files_under, place, staged
from autograder.support.terminal import listing, quoted

SOURCES = "source_notebooks"


def upgrade(course: CourseFolder, named: list[str]) -> list[str]:
    """A lesson that has been handed out, or that the course lacks, has to be named."""
    lessons = sorted(path.name for path in (TEMPLATE / SOURCES).iterdir() if path.is_dir())
    if unknown := sorted(set(named) - set(lessons)):
        raise FieldlabError(
            f"Fieldlab ships no lesson {unknown[0]!r}. It has: {', '.join(lessons)}."
        )
    with course.lock:
        state = _State(course, named)
        present = [name for name in lessons if name in course.assignments() or name in named]
        lines = [f"{name}: {state.upgrade(name)}" for name in present if name in (named or present)]
        if present and not state.is_behind:
            state.upgrade_the_rest(lessons)
    return lines or [
        f"This course has none of the shipped lessons. To add one, name it: {', '.join(lessons)}."
    ]


class _State:
    def __init__(self, course: CourseFolder, named: list[str]) -> None:
        self._course, self._named = course, named
        self._newest = template.lesson_files()
        self._shipped = dict(read_manifest(course.root).shipped)
        self._upgraded: set[str] = set()
        self.is_behind = bool(named)

    def upgrade(self, lesson: str) -> str:
        files = sorted(_files_of(TEMPLATE, TEMPLATE / SOURCES / lesson) & self._newest.keys())
        differing = [n for n in files if self._digest(n) != template.digest(self._newest[n])]
        newer = [n for n in differing if self._is_newer(n)]
        if not newer:
            if edited := [name for name in differing if self._is_edited(name)]:
                return f"nothing newer; you have edited {listing(edited)}."
            return "upgraded." if self._upgraded.intersection(files) else "up to date."
        if obstacle := self._obstacle(lesson, differing, newer):
            self.is_behind = True
            return f"left as it is. {obstacle}"
        self._replace(newer)
        return f"upgraded. Next: `fieldlab release {quoted(lesson)}`."

    def upgrade_the_rest(self, lessons: list[str]) -> None:
        """Files that no lesson needs, such as the data's generators."""
        needed = {n for name in lessons for n in _files_of(TEMPLATE, TEMPLATE / SOURCES / name)}
        rest = (self._newest.keys() & self._shipped.keys()) - needed - self._in_use().keys()
        self._replace(
            [n for n in rest if self._digest(n) == self._shipped[n] and self._is_newer(n)]
        )

    def _obstacle(self, lesson: str, differing: list[str], newer: list[str]) -> str:
        if edited := [name for name in differing if self._is_edited(name)]:
            return f"You have edited {listing(edited)}."
        in_use = self._in_use()
        if self._is_handed_out(lesson):
            return (
                f"It has been handed out: `fieldlab upgrade {quoted(lesson)}` upgrades it anyway."
            )
        if shared := [name for name in newer if name in in_use]:
            return f"It shares {shared[0]} with {in_use[shared[0]]}, which has been handed out."
        return ""

    def _in_use(self) -> dict[str, str]:
        """The files of assignments that have been handed out, and one such assignment for each."""
        course = self._course
        return {
            name: assignment
            for assignment in filter(self._is_handed_out, course.assignments())
            for name in _files_of(course.root, course.path("source", assignment))
        }

    def _is_handed_out(self, assignment: str) -> bool:
        is_out = self._course.path("release", assignment).exists() or self._course.students(
            assignment
        )
        return bool(is_out) and assignment not in self._named

    def _is_newer(self, name: str) -> bool:
        is_wanted_back = bool(self._named) and not self._digest(name)
        return is_wanted_back or self._shipped.get(name) != template.digest(self._newest[name])

    def _is_edited(self, name: str) -> bool:
        return self._digest(name) not in ("", self._shipped.get(name))

    def _replace(self, names: list[str]) -> None:
        root = self._course.root
        place(root, {n: path for n, path in template.links().items() if not (root / n).exists()})
        for name in names:
            with staged(self._path(name)) as fresh:
                fresh.write_bytes(self._newest[name].read_bytes())
            self._shipped[name] = template.digest(self._newest[name])
            self._upgraded.add(name)
        write_manifest(root, self._shipped)

    def _digest(self, name: str) -> str:
        return template.digest(self._path(name))

    def _path(self, name: str) -> Path:
        top, *rest = name.split("/")
        if top == SOURCES:  # the course may keep them elsewhere
            return self._course.path("source", rest[0]).joinpath(*rest[1:])
        return self._course.root / name


def _files_of(root: Path, source: Path) -> set[str]:
    """An assignment's own files, the modules that it imports, and the data that they name."""
    own = list(files_under(source))
    code = list(_code_in(own))
    modules = python_source.imported_files(root, code)
    text = "".join([*code, *(path.read_text("utf-8", "replace") for path in modules)])
    data = [
        p for p in files_under(root / "course", ["*.py"]) if f'"{p.stem}"' in text or p.name in text
    ]
    names = {path.relative_to(root).as_posix() for path in [*modules, *data]}
    return names | {f"{SOURCES}/{source.name}/{p.relative_to(source).as_posix()}" for p in own}


def _code_in(paths: list[Path]) -> Iterator[str]:
    for path in paths:
        if path.suffix == ".ipynb":
            yield from (cell.source for cell in read_notebook(path).cells if cell.type == "code")
