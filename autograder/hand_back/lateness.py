"""How late a submission was, and what that costs. Worked out afresh each time it is needed."""

import math
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta, tzinfo
from pathlib import Path

from autograder.errors import FieldlabError
from autograder.model.receipts import Receipt, entry_for
from autograder.model.settings import FILE, LatePolicy, Settings
from autograder.model.timestamps import UnreadableTime, read_timestamp
from autograder.support.terminal import plural

MINUTES_A_DAY = 24 * 60


@dataclass(frozen=True)
class Lateness:
    fraction: float = 0  # the share of the earned total to take off
    note: str = ""  # empty for work that was on time
    undecided: bool = False  # a penalty may be due, but its size cannot be known


def assess(
    settings: Settings,
    assignment: str,
    student: str,
    folder: Path,
    receipt: Receipt | None,
    extra: timedelta | None = None,
    zone: tzinfo | None = None,
    decided: float | None = None,
) -> Lateness:
    """`extra` is an extension in nbgrader's gradebook, and `zone` that of its exchange.

    `decided` are the days that were entered in the marking queue.
    """
    receipt = receipt or Receipt()
    late = settings.late
    days = entry_for(student, receipt, settings.days_late.get(assignment, {}))
    if (days := decided if days is None else days) is not None:
        return _penalty(late, math.ceil(days) * MINUTES_A_DAY) if days else Lateness()
    extension = entry_for(student, receipt, settings.extensions.get(assignment, {}))
    if extra and not extension and assignment in settings.due:
        extension = settings.due[assignment] + extra
    due = extension or settings.due.get(assignment)
    try:  # `collect` leaves out any timestamp.txt that came through an LMS, so this one is trusted
        handed_in = due and (
            read_timestamp(folder, zone or settings.timezone) or _time_in(receipt, settings)
        )
    except UnreadableTime as error:
        return Lateness() if late.policy == "none" else unknown_time(error)
    if due and handed_in:
        minutes = _minutes_late(handed_in, due)
        if 0 < minutes <= late.grace_minutes:
            return Lateness(0, f"Handed in {_span(minutes)} late, within the grace period.")
        return _penalty(late, minutes) if minutes > 0 else Lateness()

    # Work cannot have been handed in after it was collected.
    collected = receipt.collected_at and datetime.fromisoformat(receipt.collected_at)
    in_time = due and collected and _minutes_late(collected, due) <= late.grace_minutes
    if receipt.marked_late and not (extension and in_time):
        marked = "Canvas marked this as late, without saying by how much"
        if late.policy == "none":
            return Lateness(0, f"{marked}; there is no penalty.")
        if late.policy == "zero" and not (extension or late.grace_minutes):
            return Lateness(1, f"{marked}; late work scores zero.")
        return Lateness(0, f"{marked}.", undecided=True)
    if not due or in_time or receipt.lms == "canvas" or late.policy == "none":
        return Lateness()
    note = "It is not known when this was handed in."
    if receipt.lms == "moodle":
        note += " Collecting with --worksheet, downloaded in English, supplies the times."
    return Lateness(0, note, undecided=True)


def unknown_time(error: UnreadableTime) -> Lateness:
    return Lateness(0, str(error), undecided=True)


def _time_in(receipt: Receipt, settings: Settings) -> datetime | None:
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
