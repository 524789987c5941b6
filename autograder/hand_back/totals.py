"""Each student's total: results, manual marks and lateness, put together on demand."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field, replace

from sqlalchemy import select
from sqlalchemy.orm import Session

from autograder.grade.current import CurrentResults, work_version
from autograder.grade.prepare import released_plan
from autograder.gradebook import open_gradebook
from autograder.gradebook.deadlines import Deadlines
from autograder.gradebook.marks import EVERYBODY, MarkBook
from autograder.gradebook.tables import STUDENT
from autograder.hand_back.lateness import Lateness, assess, unknown_time
from autograder.model.folder import CourseFolder
from autograder.model.marks import DAYS_LATE
from autograder.model.plans import Plan
from autograder.model.questions import QuestionKey
from autograder.model.receipts import Receipt, read_receipts, unknown_students
from autograder.model.results import (
    QuestionOutcome,
    QuestionScore,
    Status,
    StudentTotal,
)
from autograder.model.timestamps import UnreadableTime
from autograder.support.terminal import listing, quoted

NOBODY_PASSES = "Nobody passes this test, nor does the solution"
CHANGED = "The answer or its automatic score has changed since it was marked"
TOO_HIGH = "The mark is above the question's points"
CONTESTED = "Another mark has come in for it"


@dataclass(frozen=True)
class ClassTotals:
    assignment: str
    totals: list[StudentTotal]
    receipts: dict[str, Receipt]
    plan: Plan
    book: MarkBook  # to read from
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
            f"Held back until you say how late: {listing(reader.undecided)}. "
            f"`fieldlab mark {quoted(assignment)}` asks for the days."
        )
    totals.sort(key=lambda total: total.student)
    return ClassTotals(
        assignment, totals, receipts, plan=reader.plan, book=reader.book, notes=notes
    )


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
        self.plan = released_plan(course, db, assignment)
        self.current = CurrentResults(course, db, assignment, self.plan)
        self._deadlines = Deadlines(course, db, assignment)
        self._questions = self.plan.questions
        self.book = MarkBook(db, assignment, self._questions)
        self.most = sum(question.cell.points for question in self._questions.values())
        self.undecided: list[str] = []

    def total(self, student: str, name: str) -> StudentTotal:
        name = self.current.receipts[student].name or name
        total = StudentTotal(student, name, Status.NEEDS_GRADING, max_score=self.most)
        result = self.current.result(student)
        if result and result.failure:
            version = self._version(student)
            marks = [self._by_hand(student, key, version) for key in self._questions]
            total = replace(total, marks=marks, by_hand=result.failure)
            if any(mark.score is None for mark in marks):
                return replace(total, status=Status.COULD_NOT_GRADE, reason=result.failure)
        elif result and self.book.grades[student].keys() == self._questions.keys():
            marks = [self._graded(student, outcome) for outcome in result.outcomes]
        else:
            return replace(total, reason=f"Run `fieldlab grade {quoted(self._assignment)}`.")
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
            days_unknown=late.note if late.undecided else "",
            marks=marks,
            repairs=result.repairs,
        )

    def _graded(self, student: str, outcome: QuestionOutcome) -> QuestionScore:
        row = self.book.grades[student][outcome.key]
        automatic = outcome.score if outcome.doubt else row["auto_score"]
        if self.current.is_in_doubt(outcome):
            outcome, automatic = replace(outcome, held=NOBODY_PASSES), None
        is_stale = outcome.answered_again and row["needs_manual_grade"]
        return self._scored(student, outcome, automatic, CHANGED if is_stale else "")

    def _by_hand(self, student: str, key: QuestionKey, version: str) -> QuestionScore:
        mark = self.book.current(student, key)
        is_stale = not mark.is_empty and mark.version != version
        return self._scored(student, QuestionOutcome(*key, None), None, CHANGED if is_stale else "")

    def _scored(
        self, student: str, outcome: QuestionOutcome, automatic: float | None, held: str
    ) -> QuestionScore:
        key, question = outcome.key, self._questions[outcome.key]
        row = self.book.grades[student].get(key, {})
        manual, extra = row.get("manual_score"), row.get("extra_credit") or 0
        if (manual or 0) > question.cell.points and row["needs_manual_grade"]:
            held = held or TOO_HIGH
        if self._rivals(student, key):
            held = CONTESTED
        score = automatic if manual is None else manual
        several = len(self.plan.notebooks) > 1
        return QuestionScore(
            outcome=replace(outcome, held=held) if held else outcome,
            title=f"{key[0]}: {question.title}" if several else question.title,
            points=question.cell.points,
            score=None if held or score is None else score + extra,
            mark=self.book.current(student, key),
            rubric=self.book.rubrics[key],
            automatic=automatic,
            extra=extra,
        )

    def _rivals(self, student: str, key: QuestionKey) -> bool:
        credit = self.book.current(student, key).mistake
        return bool(
            self.book.rivals(student, key) or (credit and self.book.rivals(EVERYBODY + credit, key))
        )

    def _version(self, student: str) -> str:
        return work_version(self._course, self._assignment, student, self.current.receipts[student])

    def _lateness(self, student: str, marks: list[QuestionScore]) -> tuple[float, Lateness]:
        """The penalty in points. nbgrader's own policy counts where fieldlab.toml has no date."""
        assignment, receipt = self._assignment, self.current.receipts[student]
        earned: dict[str, float] = defaultdict(float)
        for mark in marks:
            earned[mark.outcome.notebook] += mark.score or 0
        if self.book.rivals(student, DAYS_LATE):
            return 0, Lateness(note="Two numbers of late days were given.", undecided=True)
        given = self.book.current(student, DAYS_LATE)
        days = given.own if given.version and given.version == self._version(student) else None
        try:
            seconds = self._deadlines.seconds_late(student, receipt, days)
        except UnreadableTime as error:
            return 0, unknown_time(error)
        if taken := sum(self._deadlines.penalty(student, s, seconds) for s in earned.values()):
            return taken, Lateness(note="Handed in late.")
        folder = self._course.path("submitted", assignment, student)
        extra = self._deadlines.extension(student)
        settings, zone = self._course.settings, self._course.timestamp_zone
        late = assess(
            settings, assignment, student, folder, receipt, extra=extra, zone=zone, decided=days
        )
        return sum(earned.values()) * late.fraction, late


def _to_mark(mark: QuestionScore) -> str:
    held = mark.outcome.held
    return f"{mark.title} ({held[0].lower()}{held[1:]})" if held else mark.title
