"""Writes one submission's scores, in one transaction. A person's marks stay, or are held."""

from dataclasses import replace
from typing import Any

from nbgrader import api
from sqlalchemy import Table, bindparam, delete, insert, select, update
from sqlalchemy.orm import Session

from autograder.gradebook import records
from autograder.gradebook.marks import MarkBook, has_marks
from autograder.gradebook.structure import find_assignment
from autograder.gradebook.tables import COMMENT, GRADE, NOTEBOOK, STUDENT, SUBMISSION, name_columns
from autograder.model.marks import WHOLE_WORK
from autograder.model.questions import Question, QuestionKey
from autograder.model.results import QuestionOutcome, SubmissionResult
from autograder.model.roster import split_name

Rows = dict[QuestionKey, Any]


class Writer:
    def __init__(
        self, db: Session, assignment: str, questions: dict[QuestionKey, Question]
    ) -> None:
        self._db, self._name, self._questions = db, assignment, questions
        self._has_marks = has_marks(db, assignment)
        stored = find_assignment(db, assignment)
        assert stored
        self._id = stored.id
        self._notebooks = {notebook.name: notebook.id for notebook in stored.notebooks}
        self._cells: dict[Table, dict[str, QuestionKey]] = {GRADE: {}, COMMENT: {}}
        for notebook in stored.notebooks:
            for table, cells in [(GRADE, notebook.grade_cells), (COMMENT, notebook.solution_cells)]:
                keys = {c.id: (notebook.name, c.name) for c in [*cells, *notebook.task_cells]}
                self._cells[table] |= keys

    def write(
        self, student: str, name: str, fingerprint: str, result: SubmissionResult
    ) -> tuple[float, float] | None:
        """Returns the total before and after, for work that had a score and still has one."""
        db = self._db
        earlier = records.load(db, self._name, student) or SubmissionResult()
        self._add_student(student, name)
        submission, notebooks = self._submission(student)
        grades, comments = (self._rows(table, notebooks) for table in (GRADE, COMMENT))
        before = {outcome.key: outcome for outcome in earlier.outcomes}
        book = self._book(student) if self._has_marks else None
        after = {}
        for outcome in result.outcomes:
            key, row = outcome.key, grades[outcome.key]
            mark = book.current(student, key) if book else None
            said = [
                comments[key[0], cell].manual_comment for cell in self._questions[key].commented
            ]
            if row.manual_score is not None or any(said) or (mark and mark.comment):
                by_hand = earlier.failure and mark and mark.version.startswith(WHOLE_WORK)
                is_stale = by_hand or _is_stale(outcome, before.get(key), row)
                outcome = replace(outcome, answered_again=bool(is_stale))
            after[key] = outcome
        self._update(GRADE, {row.id: _score(row, after.get(key)) for key, row in grades.items()})
        unanswered = [o for o in after.values() if o.blank and not o.added]
        blank = {(o.notebook, answer.cell) for o in unanswered for answer in o.answers}
        remarks = {r.id: "No response." if key in blank else None for key, r in comments.items()}
        self._update(COMMENT, {id: {"auto_comment": text} for id, text in remarks.items()})
        if result.failure and not _has_manual_work(grades, comments):
            self._remove(submission, notebooks)  # or nbgrader would show and export it as 0
        # After a failure, the earlier answers still say what the manual marks were given for.
        kept = earlier.outcomes if result.failure else list(after.values())
        records.save(db, self._name, student, fingerprint, replace(result, outcomes=kept))
        total_before = _total(before, grades)
        if book and after:
            self._book(student).give_credit(student, after.values())
            grades = self._rows(GRADE, notebooks)
        db.commit()
        if earlier.failure or not (before and after):
            return None
        return total_before, _total(after, grades)

    def make_room(self, student: str) -> None:
        """For marks by hand, where the work could not be graded. Does not commit."""
        for table in (GRADE, COMMENT):
            self._rows(table, self._submission(student)[1])

    def set_scores(self, student: str, scores: list[tuple[QuestionOutcome, float | None]]) -> None:
        """Automatic ones, for work that has been written. Does not commit."""
        if scores:
            rows = self._rows(GRADE, self._submission(student)[1])
            self._update(
                GRADE, {rows[o.key].id: _scored(rows[o.key], score, o) for o, score in scores}
            )

    def _book(self, student: str) -> MarkBook:
        return MarkBook(self._db, self._name, self._questions, [student])

    def _add_student(self, student: str, name: str) -> None:
        if not self._db.scalar(select(STUDENT.c.id).filter_by(id=student)):
            self._db.execute(insert(STUDENT), {"id": student} | name_columns(*split_name(name)))

    def _submission(self, student: str) -> tuple[str, dict[str, str]]:
        """Its id, and those of its notebooks by name."""
        submission = self._id_of(SUBMISSION, assignment_id=self._id, student_id=student)
        return submission, {
            name: self._id_of(NOTEBOOK, assignment_id=submission, notebook_id=notebook)
            for name, notebook in self._notebooks.items()
        }

    def _id_of(self, table: Table, **key: str) -> str:
        """The row is made if it is missing."""
        if found := self._db.scalar(select(table.c.id).filter_by(**key)):
            return found
        new = api.new_uuid()
        self._db.execute(insert(table), {"id": new} | key)
        return new

    def _rows(self, table: Table, notebooks: dict[str, str]) -> Rows:
        """The student's row for each cell, made where it is missing."""
        cells = self._cells[table]
        # Naming the cells lets the query use nbgrader's only index.
        query = select(table).where(
            table.c.cell_id.in_(list(cells)), table.c.notebook_id.in_(list(notebooks.values()))
        )
        rows = {cells[row.cell_id]: row for row in self._db.execute(query)}
        missing = [
            {"cell_id": id, "notebook_id": notebooks[key[0]]}
            for id, key in cells.items()
            if key not in rows
        ]
        if not missing:
            return rows
        self._db.execute(insert(table), missing)
        return {cells[row.cell_id]: row for row in self._db.execute(query)}

    def _update(self, table: Table, values_by_id: dict[str, dict[str, Any]]) -> None:
        if values_by_id:
            rows = [{"row": id} | values for id, values in values_by_id.items()]
            self._db.execute(update(table).where(table.c.id == bindparam("row")), rows)

    def _remove(self, submission: str, notebooks: dict[str, str]) -> None:
        if self._db.scalar(select(SUBMISSION.c.extension).filter_by(id=submission)):
            return
        for table in (GRADE, COMMENT):
            self._db.execute(delete(table).where(table.c.notebook_id.in_(list(notebooks.values()))))
        self._db.execute(delete(NOTEBOOK).filter_by(assignment_id=submission))
        self._db.execute(delete(SUBMISSION).filter_by(id=submission))


def _is_stale(outcome: QuestionOutcome, earlier: QuestionOutcome | None, row: Any) -> bool:
    """Whether a mark or comment was given to another answer, or to a test that now gives more."""
    if earlier is None:
        return False
    old, new = ({answer.cell: answer.essence for answer in o.answers} for o in (earlier, outcome))
    changed = any(old[cell] != new[cell] for cell in old.keys() & new.keys())
    if earlier.added is not None:
        changed |= [a.essence for a in earlier.added] != [a.essence for a in outcome.added or []]
    overtaken = row.manual_score is not None and (earlier.score or 0) <= row.manual_score < (
        outcome.score or 0
    )
    unresolved = earlier.answered_again and row.needs_manual_grade
    return unresolved or changed or overtaken or earlier.blank != outcome.blank


def _score(row: Any, outcome: QuestionOutcome | None) -> dict[str, Any]:
    values = _scored(row, outcome.score if outcome and not outcome.doubt else None, outcome)
    return values | {"needs_manual_grade": True} if outcome and outcome.answered_again else values


def _scored(row: Any, score: float | None, outcome: QuestionOutcome | None) -> dict[str, Any]:
    is_ours = row.manual_score is None and not (outcome and outcome.answered_again)
    return {
        "auto_score": score,
        "needs_manual_grade": score is None if is_ours else row.needs_manual_grade,
    }


def _has_manual_work(grades: Rows, comments: Rows) -> bool:
    marked = any(row.manual_score is not None or row.extra_credit for row in grades.values())
    return marked or any(row.manual_comment for row in comments.values())


def _total(outcomes: dict[QuestionKey, QuestionOutcome], grades: Rows) -> float:
    manual = {key: row.manual_score for key, row in grades.items() if row.manual_score is not None}
    return sum(manual.get(key, outcome.score or 0) for key, outcome in outcomes.items())
