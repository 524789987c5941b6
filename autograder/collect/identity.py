"""Give each submission a student id that lasts, and that is safe in a path, URL or page."""

import hashlib
import re
import unicodedata

from autograder.model.receipts import Receipt


class Roll:
    """The ids in use for one assignment."""

    def __init__(self, receipts: dict[str, Receipt], students: list[str]) -> None:
        self.known = {_person(receipt): student for student, receipt in receipts.items()}
        self.taken = {student.casefold() for student in receipts}
        self.existing = {*receipts, *students}
        self.assigned: set[str] = set()

    def student_id(self, receipt: Receipt) -> str:
        student = self.known.get(_person(receipt)) or self._new_id(receipt)
        if student in self.assigned:
            student = _distinct(student, receipt)
        self.assigned.add(student)
        self.taken.add(student.casefold())
        return student

    def _new_id(self, receipt: Receipt) -> str:
        # A folder named by a student's id is how an instructor hands in on their behalf.
        if not receipt.lms and receipt.name in self.existing:
            return receipt.name
        wanted = receipt.email.lower() or receipt.lms_id or receipt.name
        plain = unicodedata.normalize("NFKD", wanted).encode("ascii", "ignore").decode()
        student = re.sub(r"[^\w@.-]+", "-", plain)[:64].strip(".-@")
        if student and student.casefold() not in self.taken:
            return student
        return _distinct(student or "student", receipt)


def _person(receipt: Receipt) -> str:
    return f"{receipt.lms}:{receipt.lms_id or receipt.name}"


def _distinct(student: str, receipt: Receipt) -> str:
    return f"{student}-{hashlib.sha256(_person(receipt).encode()).hexdigest()[:8]}"
