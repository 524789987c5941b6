"""The due date, extensions and late policy that a course keeps in nbgrader's own places."""

from collections import defaultdict
from datetime import UTC, datetime, timedelta

from nbgrader.preprocessors import AssignLatePenalties
from sqlalchemy import select, update
from sqlalchemy.orm import Session

from autograder.gradebook.structure import find_assignment
from autograder.gradebook.tables import GRADE, NOTEBOOK, SUBMISSION
from autograder.model.folder import SILENT, CourseFolder
from autograder.model.receipts import Receipt, entry_for
from autograder.model.timestamps import UnreadableTime, read_timestamp


class Deadlines:
    def __init__(self, course: CourseFolder, db: Session, assignment: str) -> None:
        self._course, self._db, self._assignment = course, db, assignment
        stored = find_assignment(db, assignment)
        assert stored
        rows = db.execute(select(SUBMISSION).filter_by(assignment_id=stored.id))
        self._submissions = {row.student_id: row for row in rows}
        self._due = stored.duedate and stored.duedate.replace(tzinfo=UTC)
        self._plugin = None
        has_policy = course.config.LateSubmissionPlugin or course.config.AssignLatePenalties
        if has_policy and self._due and assignment not in course.settings.due:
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

    def write_times_and_penalties(self, receipts: dict[str, Receipt]) -> list[str]:
        """For Formgrader and `nbgrader export`. Returns a line for each time that is unreadable."""
        faults = []
        for student in sorted(self._submissions.keys() & receipts.keys()):
            row, handed_in, seconds = self._submissions[student], None, 0.0
            try:
                handed_in = self._handed_in(student)
                seconds = self.seconds_late(student, receipts[student])
            except UnreadableTime as error:
                faults.append(f"{student}: {error}")
            timestamp = handed_in and handed_in.replace(tzinfo=None)
            if timestamp != row.timestamp:
                self._db.execute(
                    update(SUBMISSION).filter_by(id=row.id).values(timestamp=timestamp)
                )
            if self._plugin:
                self._write_penalties(student, row.id, seconds)
        return faults

    def _write_penalties(self, student: str, submission: str, seconds: float) -> None:
        scores: dict[str, float] = defaultdict(float)
        query = select(GRADE).join(NOTEBOOK).where(NOTEBOOK.c.assignment_id == submission)
        for row in self._db.execute(query) if seconds else ():
            score = row.auto_score if row.manual_score is None else row.manual_score
            scores[row.notebook_id] += (score or 0) + (row.extra_credit or 0)
        notebooks = update(NOTEBOOK).filter_by(assignment_id=submission)
        self._db.execute(notebooks.values(late_submission_penalty=None))
        for notebook, score in scores.items():
            penalty = self.penalty(student, score, seconds)
            self._db.execute(
                notebooks.filter_by(id=notebook).values(late_submission_penalty=penalty)
            )

    def _handed_in(self, student: str) -> datetime | None:
        folder = self._course.path("submitted", self._assignment, student)
        return read_timestamp(folder, self._course.timestamp_zone)
