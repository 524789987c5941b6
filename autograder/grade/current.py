"""Which stored results still hold for today's work, tests and engine."""

from functools import cached_property

from sqlalchemy.orm import Session

from autograder import __version__
from autograder.gradebook import records
from autograder.model.folder import CourseFolder
from autograder.model.marks import WHOLE_WORK
from autograder.model.plans import Plan
from autograder.model.questions import QuestionKey
from autograder.model.receipts import Receipt, require_finished
from autograder.model.results import QuestionOutcome, SubmissionResult
from autograder.support import fingerprints

ENGINE = f"{__version__}:"  # the start of a fingerprint
TRY_AGAIN = f"{ENGINE}try again"


def work_version(course: CourseFolder, assignment: str, student: str, receipt: Receipt) -> str:
    """Of a submission as a whole, whatever the tests are."""
    files = fingerprints.of_folder(
        course.path("submitted", assignment, student), course.layout.ignore
    )
    return WHOLE_WORK + fingerprints.of_values(files, receipt.digests[-1:])[:16]


class CurrentResults:
    def __init__(self, course: CourseFolder, db: Session, assignment: str, plan: Plan) -> None:
        self._course, self._db, self._assignment, self._plan = course, db, assignment, plan
        self.students = course.students(assignment)
        self.collection = require_finished(course, assignment)
        self.receipts = dict.fromkeys(self.students, Receipt()) | self.collection.receipts
        self.stored = records.stored_fingerprints(db, assignment)
        self._fingerprints: dict[str, str] = {}

    def fingerprint(self, student: str) -> str:
        if student not in self._fingerprints:
            folder = self._course.path("submitted", self._assignment, student)
            work = fingerprints.of_folder(folder, self._plan.ignore)
            digest = fingerprints.of_values(
                self._plan.fingerprint, work, self.receipts[student].refused
            )
            self._fingerprints[student] = ENGINE + digest[:40]
        return self._fingerprints[student]

    def result(self, student: str) -> SubmissionResult | None:
        if self.stored.get(student) not in (self.fingerprint(student), TRY_AGAIN):
            return None
        return records.load(self._db, self._assignment, student)

    def note_written(self, student: str, fingerprint: str) -> None:
        self.stored[student] = fingerprint
        vars(self).pop("_passed", None)

    def is_in_doubt(self, outcome: QuestionOutcome) -> bool:
        """Whether the solution fails this test, and so does everybody else."""
        return bool(outcome.doubt) and outcome.key not in self._passed

    @cached_property
    def _passed(self) -> set[QuestionKey]:
        results = (r for student in self.students if (r := self.result(student)) and not r.failure)
        return {outcome.key for result in results for outcome in result.outcomes if outcome.score}
