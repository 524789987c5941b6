"""The due date, extensions and late policy that a course keeps in nbgrader's own places."""

from collections.abc import Collection
from datetime import UTC, datetime, timedelta

from nbgrader import api
from nbgrader.preprocessors import AssignLatePenalties
from sqlalchemy import select, update
from sqlalchemy.orm import Session

from autograder.gradebook.structure import find_assignment
from autograder.gradebook.tables import NOTEBOOK, SUBMISSION
from autograder.model.folder import SILENT, CourseFolder
from autograder.model.receipts import Receipt, entry_for
from autograder.model.timestamps import UnreadableTime, read_timestamp


class Deadlines:
    def __init__(self, course: CourseFolder, db: Session, assignment: str) -> None:
        self._course, self._db, self._assignment = course, db, assignment
        stored = find_assignment(db, assignment)
        assert stored
        self._id = stored.id
        rows = db.execute(select(SUBMISSION).filter_by(assignment_id=stored.id))
        self._submissions = {row.student_id: row for row in rows}
        self._due = stored.duedate and stored.duedate.replace(tzinfo=UTC)
        self._plugin = None
        if course.has_nbgraders_late_policy and self._due and assignment not in course.settings.due:
            step = AssignLatePenalties(config=course.config, log=SILENT)
            self._plugin = step.plugin_class(parent=step, log=SILENT)

    def extension(self, student: str) -> timedelta | None:
        return self._submissions[student].extension if student in self._submissions else None

    def seconds_late(self, student: str, receipt: Receipt, decided: float | None = None) -> float:
        """0 unless nbgrader's policy applies. `decided` is in days. Raises UnreadableTime."""
        if not self._plugin:
            return 0
        settings = self._course.settings
        days = entry_for(student, receipt, settings.days_late.get(self._assignment, {}))
        if (days := decided if days is None else days) is not None:
            return timedelta(days).total_seconds()
        due = entry_for(student, receipt, settings.extensions.get(self._assignment, {}))
        due = due or self._due + (self.extension(student) or timedelta())
        handed_in = self._handed_in(student)
        return max(0, (handed_in - due).total_seconds()) if handed_in else 0

    def penalty(self, student: str, score: float, seconds_late: float) -> float:
        """For one notebook."""
        if not (self._plugin and seconds_late):
            return 0
        asked = self._plugin.late_submission_penalty(student, score, seconds_late)
        return min(max(asked or 0, 0), score)

    def write_times(self, students: Collection[str]) -> list[str]:
        """For Formgrader. Returns a line for each time that is unreadable."""
        faults = []
        for student in sorted(self._submissions.keys() & students):
            row, handed_in = self._submissions[student], None
            try:
                handed_in = self._handed_in(student)
            except UnreadableTime as error:
                faults.append(f"{student}: {error}")
            if (timestamp := handed_in and handed_in.replace(tzinfo=None)) != row.timestamp:
                self._db.execute(
                    update(SUBMISSION).filter_by(id=row.id).values(timestamp=timestamp)
                )
        return faults

    def write_penalties(self, penalties: dict[str, dict[str, float]]) -> None:
        """By student and notebook, for whatever reads nbgrader's tables."""
        names = api.Notebook.__table__
        query = select(NOTEBOOK, names.c.name, SUBMISSION.c.student_id).join(
            SUBMISSION, SUBMISSION.c.id == NOTEBOOK.c.assignment_id
        )
        query = query.join(names, names.c.id == NOTEBOOK.c.notebook_id)
        for row in self._db.execute(query.where(SUBMISSION.c.assignment_id == self._id)).all():
            if row.student_id in penalties:
                penalty = penalties[row.student_id].get(row.name, 0)
                if penalty != (row.late_submission_penalty or 0):
                    self._db.execute(
                        update(NOTEBOOK).filter_by(id=row.id), {"late_submission_penalty": penalty}
                    )

    def _handed_in(self, student: str) -> datetime | None:
        folder = self._course.path("submitted", self._assignment, student)
        return read_timestamp(folder, self._course.timestamp_zone)
