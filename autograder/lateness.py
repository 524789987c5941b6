"""How late a submission was, and what that costs. Worked out afresh each time it is needed."""

import math
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta, tzinfo
from pathlib import Path
from typing import TypeVar

from autograder.collect.receipts import Receipt
from autograder.dates import parse_time
from autograder.errors import FieldlabError
from autograder.settings import FILE, LatePolicy, Settings
from autograder.wording import plural

T = TypeVar("T")

MINUTES_A_DAY = 24 * 60


@dataclass(frozen=True)
class Lateness:
    fraction: float = 0  # the share of the earned total to take off
    note: str = ""  # empty for work that was on time
    undecided: bool = False  # a penalty may be due, but its size cannot be known


def has_deadline(settings: Settings, assignment: str) -> bool:
    return assignment in settings.due


def read_timestamp(folder: Path, zone: tzinfo | None = None) -> datetime | None:
    """The time in timestamp.txt. `zone` is what an abbreviation such as EDT may stand for."""
    path = folder / "timestamp.txt"
    try:
        if not path.is_file() or path.stat().st_size > 1000:
            return None
        moment = parse_time(path.read_text("utf-8-sig"), zone)
    except (OSError, ValueError):
        return None
    return moment.replace(tzinfo=moment.tzinfo or UTC).astimezone(UTC)  # naive is UTC to nbgrader


def assess(
    settings: Settings, assignment: str, student: str, folder: Path, receipt: Receipt | None
) -> Lateness:
    receipt = receipt or Receipt()
    late = settings.late
    days = _entry(settings.days_late.get(assignment, {}), student, receipt)
    if days is not None:
        return _penalty(late, math.ceil(days) * MINUTES_A_DAY) if days else Lateness()
    extension = _entry(settings.extensions.get(assignment, {}), student, receipt)
    due = extension or settings.due.get(assignment)
    if due and (handed_in := _time_handed_in(settings, folder, receipt)):
        minutes = _minutes_late(handed_in, due)
        if 0 < minutes <= late.grace_minutes:
            return Lateness(0, f"Handed in {_span(minutes)} late, within the grace period.")
        return _penalty(late, minutes) if minutes > 0 else Lateness()

    # Work cannot have been handed in after it was collected.
    collected = receipt.collected_at and datetime.fromisoformat(receipt.collected_at)
    in_time = due and collected and _minutes_late(collected, due) <= late.grace_minutes
    settle = (
        f'To settle it, add "{student}" = the number of days late (0 for on time) '
        f'under [days_late."{assignment}"] in {FILE}.'
    )
    if receipt.marked_late and not (extension and in_time):
        marked = "Canvas marked this as late, without saying by how much"
        if late.policy == "none":
            return Lateness(0, f"{marked}; there is no penalty.")
        if late.policy == "zero" and not (extension or late.grace_minutes):
            return Lateness(1, f"{marked}; late work scores zero.")
        return Lateness(0, f"{marked}. {settle}", undecided=True)
    if not due or in_time or receipt.lms == "canvas" or late.policy == "none":
        return Lateness()
    if receipt.lms == "moodle":
        settle += " Collecting with --worksheet, downloaded in English, supplies the times."
    return Lateness(0, f"It is not known when this was handed in. {settle}", undecided=True)


def unknown_students(
    settings: Settings, assignment: str, receipts: dict[str, Receipt], students: list[str]
) -> list[str]:
    """Those named in the settings who have handed in nothing: perhaps mistyped."""
    named = {*settings.extensions.get(assignment, {}), *settings.days_late.get(assignment, {})}
    known = {key for student in students for key in _keys(student, receipts.get(student))}
    return sorted(named - known)


def _keys(student: str, receipt: Receipt | None) -> list[str]:
    keys = [student, receipt.lms_id, receipt.email] if receipt else [student]
    return [key.casefold() for key in keys if key]


def _entry(table: dict[str, T], student: str, receipt: Receipt) -> T | None:
    return next((table[key] for key in _keys(student, receipt) if key in table), None)


def _time_handed_in(settings: Settings, folder: Path, receipt: Receipt) -> datetime | None:
    # `collect` leaves out any timestamp.txt that came through an LMS, so this one is trusted.
    if stamped := read_timestamp(folder, settings.timezone):
        return stamped
    if not receipt.submitted_at:
        return None
    moment = datetime.fromisoformat(receipt.submitted_at)
    if not (zone := moment.tzinfo or settings.timezone):
        raise FieldlabError(f"Moodle's times name no time zone: set `timezone` in {FILE}.")
    return moment.replace(tzinfo=zone)


def _minutes_late(moment: datetime, due: datetime) -> int:
    """Whole minutes, so that 23:59:30 meets a deadline of 23:59."""
    return (moment.astimezone(UTC) - due.astimezone(UTC)) // timedelta(minutes=1)


def _penalty(late: LatePolicy, minutes: int) -> Lateness:
    handed_in = f"Handed in {_span(minutes)} late"
    if late.policy == "none":
        return Lateness(0, f"{handed_in}; there is no penalty.")
    if late.policy == "zero":
        return Lateness(1, f"{handed_in}; late work scores zero.")
    percent = min(100, late.percent * math.ceil(minutes / MINUTES_A_DAY))
    return Lateness(percent / 100, f"{handed_in}; {percent:g}% of the marks are taken off.")


def _span(minutes: int) -> str:
    days, rest = divmod(minutes, MINUTES_A_DAY)
    counts = {"day": days, "hour": rest // 60, "minute": rest % 60}
    return " ".join(plural(n, unit) for unit, n in counts.items() if n)
