"""Marks, rubrics and comments.

Scores and comments stand in nbgrader's own tables, so that Formgrader reads and writes the same
ones. Ours add the items, who gave each mark and when, and the marks that contest it.
"""

import json
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any

from nbgrader import api
from sqlalchemy import Table, delete, insert, select, update
from sqlalchemy.orm import Session

from autograder.errors import FieldlabError
from autograder.gradebook import MARK_FORMAT, MARKS, MOST_NAMED, RUBRICS
from autograder.gradebook.tables import COMMENT, GRADE, NOTEBOOK, SUBMISSION
from autograder.kit.student.checking.records import parse
from autograder.model.marks import DECISIONS, Item, Mark, replaces, unsigned
from autograder.model.questions import Question, QuestionKey
from autograder.model.results import QuestionOutcome

CURRENT, RIVAL, PAST = "current", "rival", "past"
EVERYBODY = "/"  # with a diagnosis, in place of a student: no folder's name holds it


@dataclass
class _Entry:
    serial: int
    state: str
    score: float | None  # what nbgrader's table was given
    mark: Mark


class MarkBook:
    """One assignment's, for these students or all. Nothing here commits."""

    def __init__(
        self,
        db: Session,
        assignment: str,
        questions: dict[QuestionKey, Question],
        students: Collection[str] | None = None,
    ) -> None:
        self._db, self._assignment, self.questions = db, assignment, questions
        self._students = None if students is None or len(students) > MOST_NAMED else [*students]
        self.grades, self._comments = self._rows(GRADE), self._rows(COMMENT)
        self.rubrics: dict[QuestionKey, list[Item]] = defaultdict(list)
        self.rubrics |= {key: decision.rubric for key, decision in DECISIONS.items()}
        for row in db.execute(select(RUBRICS).filter_by(assignment=assignment)):
            self.rubrics[row.notebook, row.cell] = parse(list[Item], _stored(row, row.rubric))
        self._log: dict[tuple[str, QuestionKey], list[_Entry]] = defaultdict(list)
        query = select(MARKS).filter_by(assignment=assignment).order_by(MARKS.c.serial)
        if self._students is not None:
            who = MARKS.c.student
            query = query.where(who.in_(self._students) | who.startswith(EVERYBODY))
        for row in db.execute(query):
            entry = _Entry(row.serial, row.state, row.score, parse(Mark, _stored(row, row.mark)))
            self._log[row.student, (row.notebook, row.cell)].append(entry)

    def use(self, db: Session) -> None:
        """To write after the session that read it has closed, with the course still locked."""
        self._db = db

    def current(self, student: str, key: QuestionKey) -> Mark:
        """What was changed in Formgrader since our own record counts."""
        entry = next(iter(self._entries(student, key, CURRENT)), None)
        ours = entry.mark if entry else Mark()
        if not (row := self.grades[student].get(key)):
            return ours
        texts = [row["manual_comment"] for row in self._comment_rows(student, key)]
        comment = "\n\n".join(filter(None, texts)) if texts else ours.comment
        is_our_score = row["manual_score"] == (entry.score if entry else None)
        if is_our_score and comment == ours.comment:
            return ours
        kept = ours if is_our_score else Mark(own=row["manual_score"])
        stamp = unsigned(row["manual_score"], comment)
        return replace(kept, comment=comment, by="Formgrader", at="", stamp=stamp, mistake="")

    def rivals(self, student: str, key: QuestionKey) -> list[Mark]:
        return [entry.mark for entry in self._entries(student, key, RIVAL)]

    def given(self, key: QuestionKey) -> Iterator[tuple[str, Mark]]:
        """Every mark for this question that counts or may yet count, with its student."""
        for student in [student for student, question in self._log if question == key]:
            for mark in [self.current(student, key), *self.rivals(student, key)]:
                yield student, mark

    def score(self, key: QuestionKey, mark: Mark) -> float | None:
        return mark.score(self.rubrics[key], self.most(key))

    def most(self, key: QuestionKey) -> float:
        return DECISIONS[key].most if key in DECISIONS else self.questions[key].cell.points

    def offer(self, student: str, key: QuestionKey, mark: Mark, fits: bool) -> str | None:
        """Keeps a mark from a page, as CURRENT or as a RIVAL. None if it is here already."""
        if any(replaces(entry.mark, mark.stamp) for entry in self._log[student, key]):
            return None
        for entry in self._entries(student, key, RIVAL):
            if replaces(mark, entry.mark.stamp):
                self._retire(entry)
        before = self.current(student, key)
        is_agreed = replaces(mark, before.stamp) or before.content == mark.content
        if fits and (is_agreed or before.is_empty):
            self.put(student, key, mark)
            return CURRENT
        state = PAST if mark.is_empty and not fits else RIVAL
        self._append(student, key, state, mark)
        return state

    def put(self, student: str, key: QuestionKey, mark: Mark) -> None:
        before, entries = self.current(student, key), self._entries(student, key, CURRENT)
        if not before.is_empty and all(entry.mark is not before for entry in entries):
            self._append(student, key, PAST, before)
        for entry in entries:
            self._retire(entry)
        score = self._append(student, key, CURRENT, mark).score
        if not (row := self.grades[student].get(key)):
            return
        is_open = row["auto_score"] is None if score is None else score > self.most(key)
        self._set(GRADE, row, manual_score=score, needs_manual_grade=is_open)
        if mark.comment != before.comment:
            for place, comment in enumerate(self._comment_rows(student, key)):
                self._set(COMMENT, comment, manual_comment=None if place else mark.comment or None)

    def set_rubric(self, key: QuestionKey, rubric: list[Item]) -> None:
        """Everybody who has its items gets their new sum. A mark that is held stays held."""
        self.rubrics[key] = rubric
        place = {"assignment": self._assignment, "notebook": key[0], "cell": key[1]}
        text = json.dumps(rubric, default=vars)
        self._db.execute(delete(RUBRICS).filter_by(**place))
        self._db.execute(insert(RUBRICS), place | {"format": MARK_FORMAT, "rubric": text})
        for student in [student for student, question in self._log if question == key]:
            mark = self.current(student, key)
            score = self.score(key, mark)
            for entry in self._entries(student, key, CURRENT):
                if mark.items and entry.score != score:
                    entry.score = score
                    self._db.execute(update(MARKS).filter_by(serial=entry.serial), {"score": score})
                    if row := self.grades[student].get(key):
                        self._set(GRADE, row, manual_score=score)

    def credited_mistake(self, student: str, outcome: QuestionOutcome) -> str:
        """The group whose credit this answer gets. A regrade alone moves nobody out of theirs."""
        mine = self.current(student, outcome.key)
        if outcome.score != 0 or outcome.blank:
            return ""
        if mine.mistake:
            return mine.mistake if mine.version == outcome.version else outcome.kind
        return outcome.kind if mine.is_empty else ""

    def give_credit(self, student: str, outcomes: Iterable[QuestionOutcome]) -> None:
        """What was given to a mistake goes to whoever makes it, and only while they do."""
        for outcome in outcomes:
            mine, mistake = (
                self.current(student, outcome.key),
                self.credited_mistake(student, outcome),
            )
            credit = self.current(EVERYBODY + mistake, outcome.key)
            wanted = replace(credit, version=outcome.version, mistake=mistake, seen=[])
            if mistake and not credit.is_empty:
                if mine != wanted:
                    self.put(student, outcome.key, wanted)
            elif mine.mistake:
                self.put(student, outcome.key, Mark())

    def _entries(self, student: str, key: QuestionKey, state: str) -> list[_Entry]:
        return [entry for entry in self._log.get((student, key), ()) if entry.state == state]

    def _append(self, student: str, key: QuestionKey, state: str, mark: Mark) -> _Entry:
        place = {
            "assignment": self._assignment,
            "student": student,
            "notebook": key[0],
            "cell": key[1],
        }
        score, text = self.score(key, mark), json.dumps(vars(mark))
        values = {"state": state, "score": score, "format": MARK_FORMAT, "mark": text}
        added: Any = self._db.execute(insert(MARKS), place | values)
        self._log[student, key].append(_Entry(added.inserted_primary_key[0], state, score, mark))
        return self._log[student, key][-1]

    def _retire(self, entry: _Entry) -> None:
        entry.state = PAST
        self._db.execute(update(MARKS).filter_by(serial=entry.serial), {"state": PAST})

    def _set(self, table: Table, row: dict[str, Any], **values: Any) -> None:
        row |= values
        self._db.execute(update(table).filter_by(id=row["id"]), values)

    def _comment_rows(self, student: str, key: QuestionKey) -> list[dict[str, Any]]:
        rows = self._comments[student]
        cells = [(key[0], cell) for cell in self.questions[key].commented]
        return [rows[cell] for cell in cells if cell in rows]

    def _rows(self, table: Table) -> dict[str, dict[QuestionKey, dict[str, Any]]]:
        cell, notebook = api.BaseCell.__table__, api.Notebook.__table__
        names = notebook.c.name.label("notebook"), cell.c.name.label("cell")
        query = (
            select(table, SUBMISSION.c.student_id, *names)
            .select_from(table.join(NOTEBOOK).join(SUBMISSION).join(api.Assignment.__table__))
            .join(
                cell,
                (cell.c.id == table.c.cell_id) & (cell.c.notebook_id == NOTEBOOK.c.notebook_id),
            )
            .join(notebook, notebook.c.id == cell.c.notebook_id)
            .where(api.Assignment.name == self._assignment)
        )
        if self._students is not None:
            query = query.where(SUBMISSION.c.student_id.in_(self._students))
        rows: dict[str, dict[QuestionKey, dict[str, Any]]] = defaultdict(dict)
        result = self._db.execute(query)
        columns = list(result.keys())
        for values in result:
            row = dict(zip(columns, values, strict=True))
            rows[row["student_id"]][row["notebook"], row["cell"]] = row
        return rows


def has_marks(db: Session, assignment: str) -> bool:
    return bool(db.scalar(select(MARKS.c.serial).filter_by(assignment=assignment).limit(1)))


def _stored(row: Any, text: str) -> Any:
    if row.format > MARK_FORMAT:
        raise FieldlabError("A newer Fieldlab wrote these marks: upgrade to read them.")
    return json.loads(text)
