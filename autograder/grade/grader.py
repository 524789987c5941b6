"""Grades one submission after another: repair, run, score. It is also their referee."""

import ast
import contextlib
import dataclasses
import importlib.machinery
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

import autograder
from autograder.errors import CannotGrade
from autograder.grade import autograded
from autograder.grade.plan import Graded, Job, Plan, Sheet
from autograder.repair import Repaired, repair
from autograder.results import Outcome, Result
from autograder.run.launch import Forker, Spawner
from autograder.run.session import Session
from autograder.run.watchdog import Watchdog
from autograder.score.notebook import Scorer, outcomes


class Grader:
    def __init__(self, plan: Plan, confined: bool, home: Path) -> None:
        self._plan, self._home, self._confined = plan, home, confined
        self._shared = home / "shared"
        self._shared.mkdir()
        if plan.course_package:
            shutil.copytree(plan.course_package, self._shared / "course")
        setup = {
            "limits": dataclasses.asdict(plan.limits),
            "shared": str(self._shared),
            "secrets": [str(plan.root), str(autograder.TEMPLATE)],
            "given": [n for n in plan.files if n.endswith(".py") and n not in plan.replaceable],
            "preload": list(dict.fromkeys(_modules_to_preload(plan))),
        }
        self.launcher = (Forker if confined else Spawner)(setup, home)
        self._watchdog = Watchdog(self.launcher, plan.limits)
        sys.path.insert(0, str(plan.root))  # for the hidden tests

    def grade(self, job: Job) -> Graded:
        try:
            return self._grade(job)
        except CannotGrade as reason:
            return Graded(Result(failure=str(reason)))

    def _grade(self, job: Job) -> Graded:
        plan = self._plan
        if isinstance(job.work, Path):
            work = repair(job.work, {s.name: s.released for s in plan.sheets}, plan.limits)
        else:
            work = Repaired(job.work, {}, [])
        theirs, notes = self._usable_files(work.files)
        files: dict[str, bytes | Path] = {**plan.files, **theirs}
        session = Session(
            self.launcher,
            self._watchdog,
            plan.limits,
            self._home,
            lambda s: self._furnish(s, files),
        )
        scorer = Scorer(session, plan.limits)
        found: list[Outcome] = []
        replies, notebooks = {}, {}
        try:
            for sheet in plan.sheets:
                if (cells := work.notebooks.get(sheet.name)) is None:
                    found += _not_handed_in(sheet)
                    continue
                ran = scorer.run(sheet, cells)
                found += outcomes(sheet, cells, ran)
                if job.target:
                    room = plan.limits.notebook_output_kb * 1000
                    text = autograded.render(sheet, cells, ran, theirs, room)
                    notebooks[f"{sheet.name}.ipynb"] = text.encode()
                else:
                    replies[sheet.name] = {p: r.reply for p, r in ran.items()}
        finally:
            session.abandon()
        if job.target:
            autograded.write(job.target, files | _exchange_files(job) | notebooks)
        return Graded(Result(found, work.notes + notes), replies)

    def _usable_files(self, files: dict[str, bytes]) -> tuple[dict[str, bytes], list[str]]:
        """The student's files, without those that would replace the course's or a library."""
        usable, notes = {}, []
        given = {PurePosixPath(name) for name in self._plan.files}
        folders = {parent for path in given for parent in path.parents}
        for name, content in files.items():
            path = PurePosixPath(name)
            is_module = path.suffix == ".py" and (len(path.parts) == 1 or path.stem == "__init__")
            if name in self._plan.replaceable:
                usable[name] = content
            elif path in given or path in folders or not given.isdisjoint(path.parents):
                continue
            elif is_module and _is_installed(path.parts[0].removesuffix(".py")):
                notes.append(f"{name} was left out: it would hide the library of that name.")
            elif path.parts[0] != "course" or not self._plan.course_package:
                usable[name] = content
        return usable, notes

    def _furnish(self, scratch: Path, files: dict[str, bytes | Path]) -> None:
        autograded.place(scratch, files)
        if self._plan.course_package and self._confined:  # then nobody can write to it
            (scratch / "course").symlink_to(self._shared / "course")
        elif self._plan.course_package:
            shutil.copytree(self._shared / "course", scratch / "course")


def _not_handed_in(sheet: Sheet) -> list[Outcome]:
    return [Outcome(sheet.name, q.cell.name, 0.0, blank=True) for q in sheet.questions]


def _exchange_files(job: Job) -> dict[str, bytes | Path]:
    """nbgrader's exchange looks for these beside the graded work."""
    if not isinstance(job.work, Path):
        return {}
    paths = [job.work / "timestamp.txt", job.work / "submission_secret.txt"]
    return {path.name: path for path in paths if path.is_file() and not path.is_symlink()}


def _is_installed(module: str) -> bool:
    libraries = [path for path in sys.path if Path(path).name.endswith("-packages")]
    found = importlib.machinery.PathFinder.find_spec(module, libraries)
    return module in sys.stdlib_module_names or bool(found and found.origin)


def _modules_to_preload(plan: Plan) -> Iterator[str]:
    """What the released notebooks import: never anything that only a hidden test names."""
    given = {name.partition("/")[0].removesuffix(".py") for name in plan.files}
    for sheet in plan.sheets:
        for cell in sheet.released.cells:
            for line in cell.source.splitlines() if cell.type == "code" else []:
                if line.startswith(("import ", "from ")):
                    yield from (m for m in _imported_by(line) if m.partition(".")[0] not in given)


def _imported_by(line: str) -> list[str]:
    with contextlib.suppress(SyntaxError):
        match ast.parse(line).body[0]:
            case ast.Import(names):
                return [alias.name for alias in names]
            case ast.ImportFrom(str(module), names):
                return [module, *(f"{module}.{alias.name}" for alias in names)]
    return []
