"""Results in and out of their table."""

import json
from collections.abc import Collection
from typing import Any

from sqlalchemy import delete, insert, select
from sqlalchemy.orm import Session

from autograder.errors import FieldlabError
from autograder.gradebook import FORMAT, MOST_NAMED, RESULTS
from autograder.kit.student.checking.records import parse
from autograder.model.results import SubmissionResult


def stored_fingerprints(db: Session, assignment: str) -> dict[str, str]:
    query = select(RESULTS.c.student, RESULTS.c.fingerprint).filter_by(assignment=assignment)
    return dict(db.execute(query).all())


def load(db: Session, assignment: str, student: str) -> SubmissionResult | None:
    row = db.execute(select(RESULTS).filter_by(assignment=assignment, student=student)).first()
    return None if row is None else _parsed(row)


def load_many(
    db: Session, assignment: str, students: Collection[str]
) -> dict[str, SubmissionResult]:
    query, wanted = select(RESULTS).filter_by(assignment=assignment), set(students)
    if len(wanted) <= MOST_NAMED:
        query = query.where(RESULTS.c.student.in_(wanted))
    return {row.student: _parsed(row) for row in db.execute(query) if row.student in wanted}


def _parsed(row: Any) -> SubmissionResult:
    if row.format > FORMAT:
        raise FieldlabError("A newer Fieldlab wrote this gradebook: upgrade to read it.")
    return parse(SubmissionResult, json.loads(row.result))


def save(
    db: Session, assignment: str, student: str, fingerprint: str, result: SubmissionResult
) -> None:
    key = {"assignment": assignment, "student": student}
    text = json.dumps(result, default=vars)
    db.execute(delete(RESULTS).filter_by(**key))
    db.execute(
        insert(RESULTS), key | {"fingerprint": fingerprint, "format": FORMAT, "result": text}
    )
