"""Each student's total: results, manual marks and lateness, put together on demand."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field, replace
from typing import Any

from nbgrader import api
from sqlalchemy import Table, select
from sqlalchemy.orm import Session

from autograder.grade.current import CurrentResults
from autograder.grade.prepare import released_plan
from autograder.gradebook import open_gradebook
from autograder.gradebook.deadlines import Deadlines
from autograder.gradebook.writer import COMMENT, GRADE, NOTEBOOK, STUDENT, SUBMISSION, Key
from autograder.hand_back.lateness import Lateness, assess, unknown_time
from autograder.model.folder import CourseFolder
from autograder.model.questions import Question
from autograder.model.receipts import Receipt, read_receipts, unknown_students
from autograder.model.results import (
    QuestionOutcome,
    QuestionScore,
    Status,
    StudentTotal,
    SubmissionResult,
)
from autograder.model.settings import as_key
from autograder.model.timestamps import UnreadableTime
from autograder.support.terminal import listing, quoted

NOBODY_PASSES = "Nobody passes this test, nor does the solution"


@dataclass(frozen=True)
class ClassTotals:
    assignment: str
    totals: list[StudentTotal]
    receipts: dict[str, Receipt]
    notes: list[str] = field(default_factory=list)

    def summary(self) -> list[str]:
        counts = Counter(total.status for total in self.totals)
        told = ", ".join(f"{counts[status]} {status}" for status in Status if counts[status])
        return [f"{self.assignment}: {told or 'no students yet'}.", *self.notes]


def read_totals(course: CourseFolder, assignment: str, only: str = "*") -> ClassTotals:
    course.settings.check_assignments(course.assignments())
    with course.lock, open_gradebook(course) as db:
        reader = _Reader(course, db, assignment)
        handed_in, receipts = reader.current.students, reader.current.receipts
        names = _roster(course, db)
        chosen = handed_in if only == "*" else course.students(assignment, only)
        totals = [reader.total(student, names.get(student, "")) for student in chosen]
        for student in names.keys() - set(handed_in) if only == "*" else ():
            totals.append(
                StudentTotal(student, names[student], Status.NOT_SUBMITTED, max_score=reader.most)
            )
    notes = []
    if unknown := unknown_students(course.settings, assignment, receipts, handed_in):
        notes.append(f"Named in fieldlab.toml, but no work found: {listing(unknown)}.")
    if reader.undecided:
        notes.append(
            f"Held back until you say how late: {listing(reader.undecided)}. Add the days under "
            f"[days_late.{as_key(assignment)}] in fieldlab.toml, as in "
            f"{as_key(reader.undecided[0])} = 1."
        )
    return ClassTotals(assignment, sorted(totals, key=lambda t: t.student), receipts, notes=notes)


def _roster(course: CourseFolder, db: Session) -> dict[str, str]:
    """Without Moodle's participant ids, which hold for one assignment only."""
    receipts = [read_receipts(course, assignment) for assignment in course.assignments()]
    passing = {r.lms_id for each in receipts for r in each.values() if r.lms == "moodle"}
    left_out = passing | set(course.layout.student_id_exclude.split(","))
    return {
        row.id: f"{row.first_name or ''} {row.last_name or ''}".strip()
        for row in db.execute(select(STUDENT))
        if row.id not in left_out
    }


class _Reader:
    def __init__(self, course: CourseFolder, db: Session, assignment: str) -> None:
        self._course, self._db, self._assignment = course, db, assignment
        self._plan = released_plan(course, db, assignment)
        self.current = CurrentResults(course, db, assignment, self._plan)
        self._deadlines = Deadlines(course, db, assignment)
        self._questions = {
            (n.name, q.cell.name): q for n in self._plan.notebooks for q in n.questions
        }
        self.most = sum(question.cell.points for question in self._questions.values())
        self.undecided: list[str] = []
        self._grades, self._comments = self._rows(GRADE), self._rows(COMMENT)

    def total(self, student: str, name: str) -> StudentTotal:
        name = self.current.receipts[student].name or name
        total = StudentTotal(student, name, Status.NEEDS_GRADING, max_score=self.most)
        result = self.current.result(student)
        if result and result.failure:
            return replace(total, status=Status.COULD_NOT_GRADE, reason=result.failure)
        if not result or self._grades[student].keys() != self._questions.keys():
            return replace(total, reason=f"Run `fieldlab grade {quoted(self._assignment)}`.")
        marks = self._marks(student, result)
        earned = sum(mark.score or 0 for mark in marks)
        penalty, late = self._lateness(student, marks)
        reasons = []
        if waiting := [_to_mark(mark) for mark in marks if mark.score is None]:
            reasons.append(f"To mark: {listing(waiting)}.")
        if late.undecided:
            self.undecided.append(student)
            reasons.append(late.note)
        return replace(
            total,
            status=Status.AWAITING_MARKING if reasons else Status.GRADED,
            reason=" ".join(reasons),
            score=round(earned - penalty, 6),
            penalty=round(penalty, 6),
            lateness="" if late.undecided else late.note,
            marks=marks,
            repairs=result.repairs,
        )

    def _marks(self, student: str, result: SubmissionResult) -> list[QuestionScore]:
        comments = {
            k: r.manual_comment for k, r in self._comments[student].items() if r.manual_comment
        }
        marks = []
        for outcome in result.outcomes:
            question, row = self._questions[outcome.key], self._grades[student][outcome.key]
            work = [*outcome.answers, *(outcome.added or [])]
            keys = [outcome.key, *((outcome.notebook, answer.cell) for answer in work)]
            said = [text for key in keys if (text := comments.pop(key, None))]
            title = question.title
            if len(self._plan.notebooks) > 1:
                title = f"{outcome.notebook}: {title}"
            automatic = outcome.score if outcome.doubt else row.auto_score
            if self.current.is_in_doubt(outcome):
                outcome, automatic = replace(outcome, held=NOBODY_PASSES), None
            score = _score(row, automatic, outcome, question)
            marks.append(
                QuestionScore(outcome, title, question.cell.points, score=score, comments=said)
            )
        if marks:  # comments on answers that carry no points
            marks[-1].comments.extend(comments.values())
        return marks

    def _lateness(self, student: str, marks: list[QuestionScore]) -> tuple[float, Lateness]:
        """The penalty in points. nbgrader's own policy counts where fieldlab.toml has no date."""
        assignment, receipt = self._assignment, self.current.receipts[student]
        earned: dict[str, float] = defaultdict(float)
        for mark in marks:
            earned[mark.outcome.notebook] += mark.score or 0
        try:
            seconds = self._deadlines.seconds_late(student, receipt)
        except UnreadableTime as error:
            return 0, unknown_time(assignment, student, error)
        if taken := sum(self._deadlines.penalty(student, s, seconds) for s in earned.values()):
            return taken, Lateness(note="Handed in late.")
        folder = self._course.path("submitted", assignment, student)
        extra = self._deadlines.extension(student)
        settings, zone = self._course.settings, self._course.timestamp_zone
        late = assess(settings, assignment, student, folder, receipt, extra=extra, zone=zone)
        return sum(earned.values()) * late.fraction, late

    def _rows(self, table: Table) -> dict[str, dict[Key, Any]]:
        cell, notebook = api.BaseCell.__table__, api.Notebook.__table__
        names = notebook.c.name.label("notebook"), cell.c.name.label("cell")
        query = (
            select(table, SUBMISSION.c.student_id, *names)
            .select_from(table.join(NOTEBOOK).join(SUBMISSION).join(api.Assignment.__table__))
            .join(cell, cell.c.id == table.c.cell_id)
            .join(notebook, notebook.c.id == cell.c.notebook_id)
            .where(api.Assignment.name == self._assignment)
        )
        rows: dict[str, dict[Key, Any]] = defaultdict(dict)
        for row in self._db.execute(query):
            rows[row.student_id][row.notebook, row.cell] = row
        return rows


def _to_mark(mark: QuestionScore) -> str:
    held = mark.outcome.held
    return f"{mark.title} ({held[0].lower()}{held[1:]})" if held else mark.title


def _score(
    row: Any, automatic: float | None, outcome: QuestionOutcome, question: Question
) -> float | None:
    score = automatic
    if row.manual_score is not None:
        outdated = outcome.answered_again or row.manual_score > question.cell.points
        score = None if outdated and row.needs_manual_grade else row.manual_score
    return None if score is None else score + (row.extra_credit or 0)
