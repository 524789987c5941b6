"""Moodle's grading worksheet. Its shape is read in any language, and its words in English."""

import re
import unicodedata
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from string import digits

from autograder.collect.identity import plain_id
from autograder.errors import FieldlabError
from autograder.model.receipts import UNREADABLE, Collection, Receipt
from autograder.model.roster import Person, split_name
from autograder.support.csv_files import CsvTable, fold, read_table
from autograder.support.dates import parse_time

IDENTIFIER = re.compile(r"[^\d@]+?([0-9]+)")
EMAIL = re.compile(r"[^@\s]+@[^@\s]+")
EXTENSION = re.compile(r"extension granted until:?\s*(.*?)(?: [-–—] |\n|$)", re.IGNORECASE)
YEAR_AND_TIME = re.compile(r"\d{4}\D.{0,30}\d[:.]\d\d")
KIND = "a Moodle grading worksheet"
DRAFT = "Moodle has this as a draft, not submitted"
UNCLEAR = "Some work may be a draft, and the worksheet says which only in English"
STATES = {
    "submitted for grading": "",
    "no submission": "",
    "draft (not submitted)": DRAFT,
    "reopened": DRAFT,
}


@dataclass(frozen=True)
class Worksheet:
    table: CsvTable
    rows: dict[str, list[str]]  # by participant id
    name_column: int
    saved_at: float

    def cell(self, row: list[str], title: str) -> str:
        return "" if (column := self._columns[title]) is None else row[column].strip()

    @cached_property
    def _columns(self) -> dict[str, int | None]:
        titles = ["Status", "Due date", "Last modified (submission)", "Grade can be changed"]
        return {title: self.table.find(title) for title in titles}

    @cached_property
    def _status_column(self) -> int:
        """In other languages: the first after the name in which rows repeat and have words."""
        if (column := self._columns["Status"]) is not None:
            return column
        for column in range(self.name_column + 1, len(self.table.header)):
            states = [_state(row[column]) for row in self.rows.values()]
            if all(
                re.search(r"[^\W\d]", state) and not re.search(r"[\d@]", state) for state in states
            ):
                return column
        return self.name_column

    @cached_property
    def _groups(self) -> dict[str, list[str]]:
        """The members' participant ids, by the letters of their group's name."""
        column = self.table.find("Group")
        if column is None and self._columns["Last modified (submission)"] is None:
            # It follows the status, or the three dates that overrides add.
            column = self._status_column + 1
            due = (cell for row in self.rows.values() for cell in row[column + 1 : column + 2])
            column += 3 if any(map(YEAR_AND_TIME.search, due)) else 0
        groups = defaultdict(list)
        for participant, row in self.rows.items():
            if column is not None and re.search(r"[^\W\d]", "".join(row[column : column + 1])):
                groups[_letters(row[column])].append(participant)
        return groups

    def members(self, receipt: Receipt) -> list[str]:
        """Empty unless this is a group's folder, whose number may be a participant's as well."""
        return self._groups.get(_letters(receipt.name), [])

    def row_of(self, receipt: Receipt) -> list[str] | None:
        if self.members(receipt) or not (row := self.rows.get(receipt.lms_id)):
            return None
        # Moodle drops punctuation from folder names, and a spreadsheet may lose letters.
        folder = _letters(receipt.name)
        *identifier, name = (name_words(cell) for cell in row[: self.name_column + 1])
        known = [word for word in name if len(word) > 1]
        anonymous = folder == "".join(word for cell in identifier for word in cell).rstrip(digits)
        return row if anonymous or not known or any(word in folder for word in known) else None

    def rows_of(self, receipt: Receipt) -> list[list[str]]:
        row = self.row_of(receipt)
        return [row] if row else [self.rows[member] for member in self.members(receipt)]

    def complete(self, receipts: list[Receipt]) -> list[Receipt]:
        """The receipts of handed-in work, with what only the worksheet knows."""
        states = {_state(row[self._status_column]) for r in receipts for row in self.rows_of(r)}
        # Where all have one status, that is "submitted", in whatever words.
        unclear = UNCLEAR if len(states) > 1 else ""
        return [self._completed(receipt, unclear) for receipt in receipts]

    def _completed(self, receipt: Receipt, unclear: str = "") -> Receipt:
        if not (rows := self.rows_of(receipt)):
            return receipt
        if self.members(receipt):
            receipt = replace(receipt, is_group=True)
        elif email := email_in(rows[0]):  # under anonymous marking there is no address or name
            name = " ".join(rows[0][self.name_column].split())
            receipt = replace(receipt, email=email, name=name or receipt.name)
        return replace(
            receipt,
            submitted_at=_moment(self.cell(rows[0], "Last modified (submission)")),
            due=max(map(self._due, rows)),
            doubt=STATES.get(_state(rows[0][self._status_column]), unclear),
            listed_at=self.saved_at,
        )

    def _due(self, row: list[str]) -> str:
        extension = EXTENSION.search(self.cell(row, "Status"))
        text = extension[1] if extension else self.cell(row, "Due date").strip("-")
        return text and (_moment(text) or UNREADABLE)

    def participant(self, number: str) -> Receipt:
        """As if they had handed something in."""
        name = " ".join(self.rows[number][self.name_column].split())
        folder = re.sub(r"[_/\\]", " ", name) + f"_{number}_assignsubmission_file_"
        return self._completed(Receipt(name, "moodle", number, moodle_folder=folder))

    def people(self) -> list[Person]:
        found = [(email_in(row), row[self.name_column]) for row in self.rows.values()]
        return [
            Person(email.casefold(), *split_name(name), logins=[email.partition("@")[0]])
            for email, name in found
            if email
        ]

    def note_the_rest(self, collection: Collection) -> None:
        """Those without work of their own, and the members of the groups that have some."""
        own = {
            r.lms_id for r in collection.receipts.values() if r.lms == "moodle" and self.row_of(r)
        }
        absent = {number: self.participant(number) for number in self.rows if number not in own}
        collection.absent.clear()
        collection.absent.update({plain_id(receipt): receipt for receipt in absent.values()})
        for student, receipt in collection.receipts.items():
            if receipt.lms == "moodle" and (members := self.members(receipt)):
                collection.groups[student] = [plain_id(self.participant(m)) for m in members]


def _state(status: str) -> str:
    return fold(re.split(r" [-–—] |\n", status.strip())[0]).rstrip(" -")


def _moment(text: str) -> str:
    with suppress(ValueError):
        return parse_time(text, None).isoformat()
    return ""


def _letters(name: str) -> str:
    return "".join(name_words(name))


def name_words(name: str) -> list[str]:
    return re.findall(r"[^\W_]+", unicodedata.normalize("NFC", name).casefold())


def email_in(row: list[str]) -> str:
    return next((cell.strip() for cell in row if EMAIL.fullmatch(cell.strip())), "")


def read_worksheet(path: Path) -> Worksheet:
    table = read_table(path, KIND, lambda titles: len(titles) >= 5)
    column = table.find("Identifier") or 0
    rows: dict[str, list[str]] = {}
    for row in table.rows:
        if found := IDENTIFIER.fullmatch(row[column].strip()[:100]):
            if found[1] in rows:
                raise FieldlabError(f"{table.name} has two rows for {row[column]}: keep only one.")
            rows[found[1]] = row
    if not rows or 2 * len(rows) < len(table.rows):
        raise FieldlabError(f'{table.name} is not {KIND}: no column has "Participant 123".')
    name = table.find("Full name")
    return Worksheet(
        table, rows, column + 1 if name is None else name, saved_at=path.stat().st_mtime
    )
