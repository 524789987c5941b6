"""What the LMS's file for the grades says beyond them: names, groups, extensions and drafts."""

from dataclasses import replace
from pathlib import Path

from autograder.collect.canvas_files import enrolled_in, read_gradebook
from autograder.collect.worksheet import read_worksheet
from autograder.model.folder import CourseFolder
from autograder.model.receipts import read_collection, write_collection
from autograder.model.roster import add_to_roster

HANDED_IN_AGAIN = "Moodle has a later version than this one, which has not been collected"


def learn_from_gradebook(course: CourseFolder, path: Path) -> None:
    """Unless it is another course's: then the export says so."""
    people = enrolled_in(read_gradebook(path))
    with course.lock:
        known = {key.casefold() for person in people for key in [person.id, *person.logins]}
        if any(s.casefold() in known for a in course.assignments() for s in course.students(a)):
            add_to_roster(course, people)


def learn_from_worksheet(course: CourseFolder, assignment: str, path: Path) -> None:
    worksheet = read_worksheet(path)
    with course.lock:
        collection = read_collection(course, assignment)
        listed = {
            student: receipt
            for student, receipt in collection.receipts.items()
            if receipt.lms == "moodle" and worksheet.rows_of(receipt)
        }
        if not listed or any(receipt.listed_at > worksheet.saved_at for receipt in listed.values()):
            return
        for (student, old), new in zip(
            listed.items(), worksheet.complete([*listed.values()]), strict=True
        ):
            if old.submitted_at and not new.submitted_at:  # an English one has told us more
                continue
            is_later = old.submitted_at and new.submitted_at > old.submitted_at
            doubt = HANDED_IN_AGAIN if is_later else new.doubt
            is_mailed = old.lms_digest and old.digests[-1:] != [old.lms_digest]
            doubt = old.doubt if is_mailed and not is_later else doubt
            # The time may be that of a version that we do not have.
            collection.receipts[student] = replace(new, submitted_at=old.submitted_at, doubt=doubt)
        worksheet.note_the_rest(collection)
        write_collection(course, assignment, collection)
        add_to_roster(course, worksheet.people())
