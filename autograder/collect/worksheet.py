"""Moodle's grading worksheet. Its titles may be in any language, so its shape is what counts."""

import re
import unicodedata
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from string import digits

from autograder.errors import FieldlabError
from autograder.model.receipts import Receipt
from autograder.support.csv_files import CsvTable, read_table
from autograder.support.dates import parse_time

IDENTIFIER = re.compile(r"[^\d@]+?([0-9]+)")
EMAIL = re.compile(r"[^@\s]+@[^@\s]+")
KIND = "a Moodle grading worksheet"


@dataclass(frozen=True)
class Worksheet:
    table: CsvTable
    rows: dict[str, list[str]]  # by participant id
    name_column: int
    time_column: int | None

    def row_of(self, receipt: Receipt) -> list[str] | None:
        """A group's folder has the group's number, which may be someone else's as well."""
        if not (row := self.rows.get(receipt.lms_id)):
            return None
        # Moodle drops punctuation from folder names, and a spreadsheet may lose letters.
        folder = "".join(name_words(receipt.name))
        *identifier, name = (name_words(cell) for cell in row[: self.name_column + 1])
        known = [word for word in name if len(word) > 1]
        anonymous = folder == "".join(word for cell in identifier for word in cell).rstrip(digits)
        return row if anonymous or not known or any(word in folder for word in known) else None

    def complete(self, receipt: Receipt) -> Receipt:
        """The receipt, with what only the worksheet knows."""
        if not (row := self.row_of(receipt)):
            return receipt
        receipt = replace(receipt, email=email_in(row))
        if receipt.email:  # under anonymous marking there is neither an address nor a name
            receipt = replace(receipt, name=" ".join(row[self.name_column].split()) or receipt.name)
        if self.time_column is not None:
            with suppress(ValueError):
                moment = parse_time(row[self.time_column], None)
                receipt = replace(receipt, submitted_at=moment.isoformat())
        return receipt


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
    name = column + 1 if name is None else name
    return Worksheet(table, rows, name, table.find("Last modified (submission)"))
