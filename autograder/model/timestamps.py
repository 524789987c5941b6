"""The timestamp.txt that nbgrader's exchange puts beside a submission."""

from datetime import UTC, datetime, tzinfo
from pathlib import Path

from autograder.support.dates import parse_time

TIMESTAMP, SECRET = "timestamp.txt", "submission_secret.txt"


class UnreadableTime(ValueError):
    """The message says what the file holds, and what is wrong with it."""


def exchange_files(folder: Path) -> dict[str, Path]:
    paths = [folder / TIMESTAMP, folder / SECRET]
    return {path.name: path for path in paths if path.is_file() and not path.is_symlink()}


def read_timestamp(folder: Path, zone: tzinfo | None = None) -> datetime | None:
    """None without the file. `zone` settles what an abbreviation such as CST stands for."""
    if not (path := exchange_files(folder).get(TIMESTAMP)):
        return None
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        text = file.read(200).strip()
    try:
        moment = parse_time(text, zone)
    except ValueError as error:
        raise UnreadableTime(f'{TIMESTAMP} says "{text[:60]}", which {error}.') from error
    return moment.replace(tzinfo=moment.tzinfo or UTC).astimezone(UTC)  # naive is UTC to nbgrader
