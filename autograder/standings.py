"""Where each student stands now: results, manual marks and lateness, put together on demand."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field, replace
from typing import Any

from nbgrader import api
from sqlalchemy import Table, select
from sqlalchemy.orm import Session

from autograder.collect.receipts import Receipt, read_receipts
from autograder.folder import CourseFolder
from autograder.grade.assignment import TRY_AGAIN, fingerprint_of
from autograder.grade.plan import Plan
from autograder.grade.prepare import released_plan
from autograder.gradebook import open_gradebook, records
from autograder.gradebook.writer import COMMENT, GRADE, NOTEBOOK, STUDENT, SUBMISSION, Key
from autograder.lateness import assess, has_deadline, unknown_students
from autograder.questions import Question
from autograder.results import Mark, Outcome, Result, Standing, Status
from autograder.wording import listing


@dataclass(frozen=True)
class Class:
    assignment: str
    standings: list[Standing]
    receipts: dict[str, Receipt]
    notes: list[str] = field(default_factory=list)

    def summary(self) -> list[str]:
        counts = Counter(standing.status for standing in self.standings)
        told = ", ".join(f"{counts[status]} {status}" for status in Status if counts[status])
        return [f"{self.assignment}: {told or 'no students yet'}.", *self.notes]


def read_class(course: CourseFolder, assignment: str, only: str = "*") -> Class:
    course.settings.check_assignments(course.assignments())
    receipts = read_receipts(course, assignment)
    handed_in = course.students(assignment)
    with course.lock, open_gradebook(course) as db:
        reader = _Reader(course, db, assignment, released_plan(course, db, assignment))
        names = _roster(course, db)
        standings = [
            reader.standing(student, names.get(student, ""), receipts.get(student, Receipt()))
            for student in course.students(assignment, only)
        ]
        for student in names.keys() - set(handed_in) if only == "*" else ():
            standings.append(Standing(student, names[student], Status.NOT_SUBMITTED, reader.most))
    unknown = unknown_students(course.settings, assignment, receipts, handed_in)
    notes = [f"Named in fieldlab.toml, but no work found: {listing(unknown)}."] * bool(unknown)
    if reader.undecided:
        notes.append(
            f"Held back until you say how late: {listing(reader.undecided)}. Add the days under "
            f'[days_late."{assignment}"] in fieldlab.toml, as in "{reader.undecided[0]}" = 1.'
        )
    return Class(assignment, sorted(standings, key=lambda s: s.student), receipts, notes)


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
    def __init__(self, course: CourseFolder, db: Session, assignment: str, plan: Plan) -> None:
        self._course, self._db, self._assignment, self._plan = course, db, assignment, plan
        self._questions = {(s.name, q.cell.name): q for s in plan.sheets for q in s.questions}
        self.most = sum(question.cell.points for question in self._questions.values())
        self.undecided: list[str] = []
        self._fingerprints = records.stored_fingerprints(db, assignment)
        self._grades, self._comments = self._rows(GRADE), self._rows(COMMENT)

    def standing(self, student: str, name: str, receipt: Receipt) -> Standing:
        course, assignment = self._course, self._assignment
        standing = Standing(student, receipt.name or name, Status.NEEDS_GRADING, self.most)
        current = fingerprint_of(course, assignment, student, self._plan, receipt.refused)
        is_current = self._fingerprints.get(student) in (current, TRY_AGAIN)
        result = records.load(self._db, assignment, student) if is_current else None
        if result and result.failure:
            return replace(standing, status=Status.COULD_NOT_GRADE, reason=result.failure)
        if not result or self._grades[student].keys() != self._questions.keys():
            return replace(standing, reason=f"Run `fieldlab grade {assignment}`.")
        marks = self._marks(student, result)
        total = sum(mark.score or 0 for mark in marks)
        folder = course.path("submitted", assignment, student)
        late = assess(course.settings, assignment, student, folder, receipt)
        penalty, lateness = total * late.fraction, "" if late.undecided else late.note
        if not has_deadline(course.settings, assignment) and (taken := self._nbgraders(student)):
            penalty, lateness = min(taken, total), "Handed in late."
        self.undecided += [student] * late.undecided
        waiting = [mark.title for mark in marks if mark.score is None]
        reasons = [f"To mark: {listing(waiting)}."] * bool(waiting) + [late.note] * late.undecided
        return replace(
            standing,
            status=Status.AWAITING_MARKING if reasons else Status.GRADED,
            reason=" ".join(reasons),
            score=round(total - penalty, 6),
            penalty=round(penalty, 6),
            lateness=lateness,
            marks=marks,
            repairs=result.repairs,
        )

    def _marks(self, student: str, result: Result) -> list[Mark]:
        comments = {
            k: r.manual_comment for k, r in self._comments[student].items() if r.manual_comment
        }
        marks = []
        for outcome in result.outcomes:
            key = outcome.notebook, outcome.cell
            question = self._questions[key]
            cells = [outcome.cell, *(answer.cell for answer in outcome.answers)]
            said = [text for cell in cells if (text := comments.pop((key[0], cell), None))]
            title = f"{key[0]}: {question.title}" if len(self._plan.sheets) > 1 else question.title
            score = _score(self._grades[student][key], outcome, question)
            marks.append(Mark(outcome, title, question.cell.points, score, said))
        if marks:  # comments on answers that carry no points
            marks[-1].comments.extend(comments.values())
        return marks

    def _nbgraders(self, student: str) -> float:
        """The penalty that nbgrader's own late policy assigned."""
        rows = self._grades[student].items()
        return sum({key[0]: row.late_submission_penalty or 0 for key, row in rows}.values())

    def _rows(self, table: Table) -> dict[str, dict[Key, Any]]:
        cell, notebook = api.BaseCell.__table__, api.Notebook.__table__
        names = notebook.c.name.label("notebook"), cell.c.name.label("cell")
        query = (
            select(table, SUBMISSION.c.student_id, NOTEBOOK.c.late_submission_penalty, *names)
            .select_from(table.join(NOTEBOOK).join(SUBMISSION).join(api.Assignment.__table__))
            .join(cell, cell.c.id == table.c.cell_id)
            .join(notebook, notebook.c.id == cell.c.notebook_id)
            .where(api.Assignment.name == self._assignment)
        )
        rows: dict[str, dict[Key, Any]] = defaultdict(dict)
        for row in self._db.execute(query):
            rows[row.student_id][row.notebook, row.cell] = row
        return rows


def _score(row: Any, outcome: Outcome, question: Question) -> float | None:
    score = row.auto_score
    if row.manual_score is not None:
        outdated = outcome.answered_again or row.manual_score > question.cell.points
        score = None if outdated and row.needs_manual_grade else row.manual_score
    return None if score is None else score + (row.extra_credit or 0)
