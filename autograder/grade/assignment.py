"""`fieldlab grade`: decides who needs grading, and writes down what the workers find."""

import contextlib
import re
from collections.abc import Generator

from sqlalchemy.orm import Session

from autograder.errors import FieldlabError
from autograder.grade.current import ENGINE, TRY_AGAIN, CurrentResults
from autograder.grade.prepare import released_plan
from autograder.grade.summary import GradingSummary
from autograder.grade.trial import grade_after_trial
from autograder.gradebook import open_gradebook, records
from autograder.gradebook.deadlines import Deadlines
from autograder.gradebook.writer import Writer
from autograder.model.folder import CourseFolder
from autograder.model.plans import Job, JobResult, Plan
from autograder.model.receipts import Receipt
from autograder.model.results import MISSING_PACKAGE, QuestionOutcome, SubmissionResult
from autograder.run.launch import why_not_confined
from autograder.support.files import remove
from autograder.support.terminal import quoted, track


def grade(
    course: CourseFolder,
    assignment: str,
    force: bool = False,
    confined: bool = True,
    only: str = "*",
) -> GradingSummary:
    """With the tests of the last release."""
    if confined and (obstacle := why_not_confined()):
        raise FieldlabError(
            f"Student code cannot be confined on this machine ({obstacle}). Grade on Linux 5.13 or "
            "later with libseccomp, for example in a virtual machine or WSL 2; or pass "
            "--unconfined to `fieldlab grade`, which runs their code with your rights."
        )
    course.settings.check_assignments(course.assignments())
    with course.lock:
        if not (students := course.students(assignment, only)):
            raise FieldlabError(
                f"Nothing is handed in: run `fieldlab collect {quoted(assignment)} PATH` first."
            )
        with open_gradebook(course) as db:
            grading = _Grading(course, db, assignment)
            grading.grade(students if force else grading.outdated(students), confined)
            grading.settle_the_class()
    return grading.summary


def regrade_after_upgrade(course: CourseFolder, assignment: str) -> list[str]:
    """Work that another version of Fieldlab graded gets this one's verdict before it is read."""
    with course.lock:
        with open_gradebook(course) as db:
            stored = records.stored_fingerprints(db, assignment)
        others = {student for student, digest in stored.items() if not digest.startswith(ENGINE)}
        if not (others and others.intersection(course.students(assignment))):
            return []
        told = f"Another version of Fieldlab graded {assignment}, so it is graded again."
        try:
            return [told, *grade(course, assignment).summary()]
        except FieldlabError as error:
            return [told, str(error)]


class _Grading:
    def __init__(self, course: CourseFolder, db: Session, assignment: str) -> None:
        self._course, self._db, self._assignment = course, db, assignment
        self._plan = released_plan(course, db, assignment)
        self._current = CurrentResults(course, db, assignment, self._plan)
        self._writer = Writer(db, assignment, self._plan.questions)
        self.summary = GradingSummary()

    def outdated(self, students: list[str]) -> list[str]:
        """Counts the others as unchanged."""
        found = []
        for student in students:
            earlier = self._current.result(student)
            if not earlier or self._current.stored[student] == TRY_AGAIN:
                found.append(student)
            elif earlier.failure:
                self.summary.failed[student] = earlier.failure
            elif self._may_go_better(earlier):
                found.append(student)
            elif self._course.path("autograded", self._assignment, student).exists():
                self.summary.unchanged += 1
            else:
                found.append(student)
        return found

    def _may_go_better(self, result: SubmissionResult) -> bool:
        """A package may have been installed since."""
        outcomes = result.outcomes
        return any(o.held == MISSING_PACKAGE or self._current.is_in_doubt(o) for o in outcomes)

    def grade(self, students: list[str], confined: bool) -> None:
        summary, current, path = self.summary, self._current, self._course.path
        jobs = [
            Job(s, path("submitted", self._assignment, s), path("autograded", self._assignment, s))
            for s in students
        ]
        # Taken first: work that changes while it is graded must count as changed.
        fingerprints = {student: current.fingerprint(student) for student in students}
        with contextlib.closing(_results(self._plan, confined, jobs, current.receipts)) as results:
            for job, graded in track(results, len(jobs), "Grading"):
                student, result = job.student, graded.result
                fingerprint = TRY_AGAIN if graded.crashed else fingerprints[student]
                name = current.receipts[student].name
                totals = self._writer.write(student, name, fingerprint, result)
                current.note_written(student, fingerprint)
                if result.failure:
                    summary.failed[student] = result.failure
                    remove(path("autograded", self._assignment, student))
                    continue
                summary.graded += 1
                summary.repaired += bool(result.repairs)
                if totals and abs(totals[1] - totals[0]) > 1e-9:
                    summary.moved[student] = totals

    def settle_the_class(self) -> None:
        """Brings Formgrader's view up to what depends on other students, or on today's dates."""
        summary, current = self.summary, self._current
        for student in current.students:
            if not (result := current.result(student)) or result.failure:
                continue
            scores: list[tuple[QuestionOutcome, float | None]] = []
            for outcome in result.outcomes:
                if outcome.doubt:
                    scores.append((outcome, None if current.is_in_doubt(outcome) else 0))
                if current.is_in_doubt(outcome):
                    summary.doubts[outcome.cell] = outcome.doubt
                if outcome.held and student not in summary.held.setdefault(outcome.held, [])[-1:]:
                    summary.held[outcome.held].append(student)
            self._writer.set_scores(student, scores)
        deadlines = Deadlines(self._course, self._db, self._assignment)
        summary.notes += deadlines.write_times(current.students)
        self._db.commit()


def _results(
    plan: Plan, confined: bool, jobs: list[Job], receipts: dict[str, Receipt]
) -> Generator[tuple[Job, JobResult], None, None]:
    refused = {job: why for job in jobs if (why := _refusal(job, receipts[job.student]))}
    yield from grade_after_trial(plan, confined, [job for job in jobs if job not in refused])
    yield from ((job, JobResult(SubmissionResult(failure=why))) for job, why in refused.items())


def _refusal(job: Job, receipt: Receipt) -> str:
    if re.search(r'[<>&"]', job.student):
        return "The folder's name holds a character that Formgrader would run as HTML: rename it."
    return receipt.refused
