"""Takes in marks and rubric items, from the marking page or from an assistant's file."""

import json
import math
import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field, replace
from functools import cached_property

from sqlalchemy.orm import Session

from autograder.errors import FieldlabError
from autograder.grade.current import work_version
from autograder.gradebook import open_gradebook, records
from autograder.gradebook.marks import CURRENT, EVERYBODY, RIVAL, MarkBook
from autograder.gradebook.writer import Writer
from autograder.kit.student.checking.records import Record, parse
from autograder.mark.queues import alias, secret
from autograder.model.cells import read_notebook
from autograder.model.folder import CourseFolder
from autograder.model.marks import DECISIONS, Item, Mark, replaces, unsigned
from autograder.model.questions import QuestionKey, questions_in
from autograder.model.receipts import Receipt, read_receipts
from autograder.model.results import SubmissionResult
from autograder.support.terminal import plural

FORMAT = 1
LARGEST = 50 * 2**20  # bytes in one file or request


@dataclass(frozen=True)
class Change(Record):
    notebook: str
    cell: str
    to: list[str] = field(default_factory=list)  # aliases of students, or a mistake
    mark: Mark | None = None
    item: Item | None = None

    @property
    def key(self) -> QuestionKey:
        return self.notebook, self.cell


@dataclass(frozen=True)
class Changes(Record):
    format: int
    assignment: str
    course: str
    changes: list[Change]


@dataclass
class Taken:
    counts: Counter[str | None] = field(default_factory=Counter)  # of students' marks, by state
    notes: list[str] = field(default_factory=list)

    def summary(self) -> list[str]:
        told = f"Took in {plural(self.counts[CURRENT], 'mark')}"
        told += f"; {self.counts[None]} were here already." if self.counts[None] else "."
        return [told, *self.warnings()]

    def warnings(self) -> list[str]:
        lines = list(dict.fromkeys(self.notes))
        if held := self.counts[RIVAL]:
            lines.append(
                f"Held for you to settle: {plural(held, 'mark')} where another stands already, "
                "or where the answer or its points have changed."
            )
        return lines


def read_changes(content: bytes) -> Changes:
    """Raises ValueError, with the words that follow the file's name in a message."""
    try:
        stored = json.loads(content)
        if stored["format"] > FORMAT:
            raise FieldlabError("A newer Fieldlab wrote these marks: upgrade to read them.")
        found = parse(Changes, stored)
    except (ValueError, KeyError, TypeError, RecursionError) as error:
        raise ValueError(
            "is not a whole file of marks, as the marking page downloads it"
        ) from error
    for change in found.changes:
        signed = change.mark or change.item
        numbers = [change.item.points] if change.item else []
        own = change.mark and change.mark.own or 0
        stamps = [signed.stamp, *signed.seen] if signed and signed.stamp else ["."]
        is_stamped = all(re.fullmatch(r"\w+(\.\d{1,9})?", stamp, re.ASCII) for stamp in stamps)
        if not (is_stamped and own >= 0 and all(map(math.isfinite, [own, *numbers]))):
            raise ValueError(f"has a damaged mark for {change.cell}")
    return found


def take(course: CourseFolder, assignment: str, changes: Changes) -> Taken:
    """All of them or none. A mark never replaces one that its author had not seen."""
    with course.lock, open_gradebook(course) as db:
        if changes.course != unsigned(secret(db, assignment)):
            other = changes.assignment if changes.assignment != assignment else "another course"
            raise FieldlabError(f"These marks are for {other}.")
        taken = _Taking(course, db, assignment, changes.changes).run()
        db.commit()
    return taken


class _Taking:
    def __init__(
        self, course: CourseFolder, db: Session, assignment: str, changes: list[Change]
    ) -> None:
        self._course, self._db, self._assignment, self._changes = course, db, assignment, changes
        self._questions = {
            (path.stem, question.cell.name): question
            for path in course.path("release", assignment).glob("*.ipynb")
            for question in questions_in(read_notebook(path))
        }
        key = secret(db, assignment)
        self._students = {alias(key, s): s for s in records.stored_fingerprints(db, assignment)}
        named = {name for change in changes for name in change.to}
        self._has_credit = any(name.startswith(EVERYBODY) for name in named)
        affected = [s for name, s in self._students.items() if name in named or self._has_credit]
        self._results = records.load_many(db, assignment, affected)
        if failed := [s for s in affected if self._results[s].failure and alias(key, s) in named]:
            writer = Writer(db, assignment, self._questions)
            for student in failed:
                writer.make_room(student)
        has_item = any(change.item for change in changes)
        self._book = MarkBook(db, assignment, self._questions, None if has_item else affected)
        self._taken = Taken()

    def run(self) -> Taken:
        items = defaultdict(list)
        for change in self._changes:
            if change.key not in self._questions and (change.key not in DECISIONS or change.item):
                self._taken.notes.append(
                    f"Left out what was given for {change.cell}, which is gone."
                )
            elif change.item:
                items[change.key].append(change.item)
        for key, changed in items.items():  # first, since the marks may give them
            self._change_rubric(key, changed)
        for change in self._changes:
            if change.mark and change.key in [*self._questions, *DECISIONS]:
                self._give(change.key, change.to, replace(change.mark, mistake=""))
        for student, result in self._results.items() if self._has_credit else ():
            self._book.give_credit(student, [] if result.failure else result.outcomes)
        return self._taken

    def _change_rubric(self, key: QuestionKey, changed: list[Item]) -> None:
        rubric = {item.id: item for item in self._book.rubrics[key]}
        used = {id for _, mark in self._book.given(key) for id in mark.items}
        for item in changed:
            before = rubric.get(item.id)
            if before and before.stamp and replaces(before, item.stamp):
                continue
            if before and before.stamp and not replaces(item, before.stamp):
                self._taken.notes.append(
                    f'"{before.text}" ({before.points:g}) was changed elsewhere, and stays. '
                    f'This change made it "{item.text}" ({item.points:g}).'
                )
            else:
                rubric[item.id] = replace(item, removed=item.removed and item.id not in used)
        self._book.set_rubric(key, list(rubric.values()))

    def _give(self, key: QuestionKey, names: list[str], mark: Mark) -> None:
        rubric = self._book.rubrics[key]
        if any(item.removed and item.id in mark.items for item in rubric):
            back = [replace(i, removed=i.removed and i.id not in mark.items) for i in rubric]
            self._book.set_rubric(key, back)
        is_possible = {item.id for item in rubric}.issuperset(mark.items) and (
            (mark.own or 0) <= self._book.most(key)
        )
        for name in names:
            student = name if name.startswith(EVERYBODY) else self._students.get(name)
            if student is None:
                self._taken.notes.append(
                    "Left out a mark for a student who is not in the gradebook."
                )
                continue
            is_current = student == name or mark.version == self._version(student, key)
            self._taken.counts[
                self._book.offer(student, key, mark, is_possible and is_current)
            ] += 1

    @cached_property
    def _receipts(self) -> dict[str, Receipt]:
        return read_receipts(self._course, self._assignment)

    def _version(self, student: str, key: QuestionKey) -> str:
        result: SubmissionResult = self._results[student]
        if result.failure or key in DECISIONS:
            receipt = self._receipts.get(student, Receipt())
            return work_version(self._course, self._assignment, student, receipt)
        return next((outcome.version for outcome in result.outcomes if outcome.key == key), "")
