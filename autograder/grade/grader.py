"""Grades one submission after another: repair, run, score."""

import gc
import importlib.machinery
import shutil
import sys
from pathlib import Path, PurePosixPath
from typing import Any

from autograder.errors import CannotGrade
from autograder.grade import autograded, isolation
from autograder.grade.launchers import Launchers
from autograder.model.plans import Job, JobResult, Plan
from autograder.model.results import PICTURES, CellRun, SubmissionResult
from autograder.model.timestamps import exchange_files
from autograder.repair import Repaired, repair
from autograder.run.session import Session
from autograder.score import referee
from autograder.score.kept_work import KeptWork
from autograder.score.notebook import cells_to_run, run_notebook
from autograder.score.outcomes import Scorer, has_secrets, not_handed_in
from autograder.support import pictures
from autograder.support.files import Contents, place

Runs = dict[str, dict[int, CellRun]]  # by notebook and position


class Grader:
    def __init__(self, plan: Plan, confined: bool, home: Path, is_class: bool) -> None:
        self._plan, self._home, self._confined = plan, home, confined
        self._shared = home / "shared"
        self._shared.mkdir()
        if plan.course_package:
            shutil.copytree(plan.course_package, self._shared / "course")
        self.launchers = Launchers(plan, home, self._shared, confined, is_class)
        self._refereed = [planned for planned in plan.notebooks if planned.master.has_referee]
        self._pictures = {
            n: p.read_bytes() for n, p in plan.files.items() if pictures.is_picture(n)
        }
        self._is_prepared = False
        self._recorded: dict[str, dict[str, Any]] = {planned.name: {} for planned in self._refereed}
        sys.path[:0] = [str(plan.root), str(plan.source)]  # for the hidden tests

    def grade(self, job: Job) -> JobResult:
        try:
            return self._grade(job)
        except CannotGrade as reason:
            return JobResult(SubmissionResult(failure=str(reason)))

    def _grade(self, job: Job) -> JobResult:
        plan = self._plan
        if isinstance(job.work, Path):
            released = {planned.name: planned.released for planned in plan.notebooks}
            work = repair(job.work, released, plan.limits, plan.ignore)
        else:
            work = Repaired(job.work, {}, [])
        theirs, notes = self._usable_files(work.files)
        runs = self._run_in_isolation(work, {**plan.files, **theirs})
        kept = KeptWork(work.added, self._documents(work), self._pictures | work.documents)
        outcomes, last_values, rendered, secrets_seen = [], {}, {}, False
        for planned in plan.notebooks:
            if (cells := work.notebooks.get(planned.name)) is None:
                outcomes += not_handed_in(planned, kept)
                continue
            ran = runs[planned.name]
            found = Scorer(planned, cells, ran, work=kept, secrets_seen=secrets_seen).outcomes()
            outcomes += found
            secrets_seen |= any(has_secrets(planned, cell) for cell in cells)
            for position, run in ran.items():
                if cells[position].is_test and not run.failed:
                    last_values[planned.name, cells[position].name] = run.last_value
            if job.target:
                page = autograded.ForMarker(planned, kept, list(theirs), limits=plan.limits)
                rendered[f"{planned.name}.ipynb"] = page.render(cells, ran, found).encode()
        result = SubmissionResult(outcomes, work.notes + notes)
        if not (job.target and isinstance(job.work, Path)):
            return JobResult(result, last_values, runs)
        stored = {f"{PICTURES}/{digest}": content for digest, content in kept.pictures.items()}
        beside: Contents = {**plan.files, **theirs, **exchange_files(job.work)}
        autograded.write(job.target, {**beside, **stored, **rendered})
        return JobResult(result, last_values)

    def _run_in_isolation(self, work: Repaired, files: Contents) -> Runs:
        positions = {name: cells_to_run(cells) for name, cells in work.notebooks.items()}
        code = [work.notebooks[name][p].source for name in positions for p in positions[name]]
        launcher = self.launchers.for_code(code)

        def run() -> Runs:
            plan = self._plan
            session = Session(
                launcher, plan.limits, self._home, copy_files=lambda to: self._copy(files, to)
            )
            try:
                return {
                    p.name: run_notebook(
                        session, plan, p, work.notebooks[p.name], positions[p.name]
                    )
                    for p in plan.notebooks
                    if p.name in work.notebooks
                }
            finally:
                session.close()

        if not self._refereed:  # every test runs in the student's process
            return run()
        if not self._confined:
            isolation.forget_modules(self._plan.root)
        if not (self._confined and self._is_prepared):
            for planned in self._refereed:
                referee.prepare(planned, self._recorded[planned.name])
            self._is_prepared = True
        if not self._confined:
            return run()
        gc.freeze()  # or the collector copies every page in every fork
        try:
            return isolation.in_a_fork(run, self._plan.limits.notebook_seconds)
        finally:
            gc.unfreeze()

    def _usable_files(self, files: dict[str, bytes]) -> tuple[dict[str, bytes], list[str]]:
        """The student's files, without those that would replace the course's or a library."""
        usable, notes = {}, []
        provided = {PurePosixPath(name) for name in self._plan.files}
        folders = {parent for path in provided for parent in path.parents}
        for name, content in files.items():
            path = PurePosixPath(name)
            is_module = path.suffix == ".py" and (len(path.parts) == 1 or path.stem == "__init__")
            if name in self._plan.replaceable:
                usable[name] = content
            elif path in provided or path in folders or not provided.isdisjoint(path.parents):
                continue
            elif is_module and _is_installed(path.parts[0].removesuffix(".py")):
                notes.append(f"{name} was left out: it would hide the library of that name.")
            elif path.parts[0] not in ("course" if self._plan.course_package else "", PICTURES):
                usable[name] = content
        return usable, notes

    def _documents(self, work: Repaired) -> dict[str, bytes]:
        """The files that are the student's own, and no mere copies of the hand-out's."""
        provided = {PurePosixPath(name).name: path for name, path in self._plan.files.items()}

        def is_copy(name: str, content: bytes) -> bool:
            path = provided.get(PurePosixPath(name).name)
            return bool(
                path and path.stat().st_size == len(content) and path.read_bytes() == content
            )

        return {name: data for name, data in work.documents.items() if not is_copy(name, data)}

    def _copy(self, files: Contents, scratch: Path) -> None:
        place(scratch, files)
        if self._plan.course_package and self._confined:  # then nobody can write to it
            (scratch / "course").symlink_to(self._shared / "course")
        elif self._plan.course_package:
            shutil.copytree(self._shared / "course", scratch / "course")


def _is_installed(module: str) -> bool:
    libraries = [path for path in sys.path if Path(path).name.endswith("-packages")]
    found = importlib.machinery.PathFinder.find_spec(module, libraries)
    return module in sys.stdlib_module_names or bool(found and found.origin)
