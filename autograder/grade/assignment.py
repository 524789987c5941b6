"""`fieldlab grade`: decides who needs grading, and writes down what the workers find."""

import contextlib
import re
from collections.abc import Generator
from dataclasses import dataclass, field

from nbformat.v4 import new_notebook
from nbgrader.preprocessors import AssignLatePenalties

from autograder import fingerprints
from autograder.collect.receipts import Receipt, read_receipts
from autograder.errors import FieldlabError
from autograder.folder import SILENT, CourseFolder
from autograder.grade import autograded
from autograder.grade.plan import Graded, Job, Plan
from autograder.grade.prepare import released_plan
from autograder.grade.trial import grade_after_trial
from autograder.gradebook import open_gradebook, records
from autograder.gradebook.writer import Writer
from autograder.lateness import read_timestamp
from autograder.progress import track
from autograder.release import is_released, release
from autograder.results import Result
from autograder.run.launch import why_not_confined
from autograder.wording import plural

TRY_AGAIN = ""  # stored in place of a fingerprint


@dataclass
class Run:
    notes: list[str] = field(default_factory=list)
    graded: int = 0
    unchanged: int = 0
    repaired: int = 0
    failed: dict[str, str] = field(default_factory=dict)
    moved: dict[str, tuple[float, float]] = field(default_factory=dict)

    def summary(self) -> list[str]:
        counts = {"repaired": self.repaired, "unchanged since the last run": self.unchanged}
        extras = "".join(f"; {count} {what}" for what, count in counts.items() if count)
        lines = [*self.notes, f"Graded {plural(self.graded, 'submission')}{extras}."]
        if self.moved:
            lines.append(f"{plural(len(self.moved), 'score')} moved:")
            for student, (before, after) in sorted(self.moved.items()):
                lines.append(f"  {student}: {before:g} -> {after:g} ({after - before:+g})")
        return lines + [f"Could not grade {s}: {why}" for s, why in sorted(self.failed.items())]


def grade(
    course: CourseFolder,
    assignment: str,
    force: bool = False,
    confined: bool = True,
    only: str = "*",
) -> Run:
    if confined and (obstacle := why_not_confined()):
        raise FieldlabError(
            f"Student code cannot be confined on this machine ({obstacle}). Grade on Linux 6.2 or "
            "later with libseccomp, for example in a virtual machine or WSL 2; or pass "
            "--unconfined to `fieldlab grade`, which runs their code with your rights."
        )
    course.settings.check_assignments(course.assignments())
    run = Run()
    with course.lock:
        students = course.students(assignment, only)
        if not students:
            raise FieldlabError(
                f"Nothing is handed in: run `fieldlab collect {assignment} PATH` first."
            )
        if not is_released(course, assignment):
            run.notes = [f"Released {assignment} from its source first."]
            run.notes += release(course, assignment)
        _grade_students(course, assignment, students, force, confined, run)
    return run


def fingerprint_of(
    course: CourseFolder, assignment: str, student: str, plan: Plan, refused: str
) -> str:
    work = fingerprints.of_folder(course.path("submitted", assignment, student))
    return fingerprints.of_values(plan.fingerprint, work, refused)


def _grade_students(
    course: CourseFolder,
    assignment: str,
    students: list[str],
    force: bool,
    confined: bool,
    run: Run,
) -> None:
    receipts = dict.fromkeys(students, Receipt()) | read_receipts(course, assignment)
    with open_gradebook(course) as db:
        plan, writer = released_plan(course, db, assignment), Writer(db, assignment)
        stored = {} if force else records.stored_fingerprints(db, assignment)
        now = {
            s: fingerprint_of(course, assignment, s, plan, receipts[s].refused) for s in students
        }
        jobs = []
        for student in students:
            target = course.path("autograded", assignment, student)
            earlier = stored.get(student) == now[student] and records.load(db, assignment, student)
            if earlier and earlier.failure:
                run.failed[student] = earlier.failure
            elif earlier and target.exists():
                run.unchanged += 1
            else:
                jobs.append(Job(student, course.path("submitted", assignment, student), target))
        with contextlib.closing(_results(plan, confined, jobs, receipts)) as results:
            for job, graded in track(results, len(jobs), "Grading"):
                student, result = job.student, graded.result
                handed_in = read_timestamp(course.path("submitted", assignment, student))
                fingerprint = TRY_AGAIN if graded.crashed else now[student]
                totals = writer.write(
                    student, receipts[student].name, handed_in, fingerprint, result
                )
                if result.failure:
                    run.failed[student] = result.failure
                    autograded.remove(course.path("autograded", assignment, student))
                    continue
                if handed_in:
                    _apply_nbgrader_penalty(course, assignment, student, plan)
                run.graded += 1
                run.repaired += bool(result.repairs)
                if totals and abs(totals[1] - totals[0]) > 1e-9:
                    run.moved[student] = totals


def _results(
    plan: Plan, confined: bool, jobs: list[Job], receipts: dict[str, Receipt]
) -> Generator[tuple[Job, Graded], None, None]:
    refused = {job.student: why for job in jobs if (why := _refusal(job, receipts[job.student]))}
    yield from grade_after_trial(plan, confined, [j for j in jobs if j.student not in refused])
    yield from (
        (j, Graded(Result(failure=refused[j.student]))) for j in jobs if j.student in refused
    )


def _refusal(job: Job, receipt: Receipt) -> str:
    if re.search(r'[<>&"\\]', job.student):
        return "The folder's name holds a character that Formgrader would run as HTML: rename it."
    return receipt.refused


def _apply_nbgrader_penalty(
    course: CourseFolder, assignment: str, student: str, plan: Plan
) -> None:
    """For a course that has its late policy in nbgrader_config.py."""
    if course.config.LateSubmissionPlugin or course.config.AssignLatePenalties:
        step = AssignLatePenalties(config=course.config, log=SILENT)
        for sheet in plan.sheets:
            names = {"notebook": sheet.name, "assignment": assignment, "student": student}
            step.preprocess(new_notebook(), {"nbgrader": names | {"db_url": course.layout.db_url}})
