"""How late a submission was, and what that costs. Worked out afresh each time it is needed."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta, tzinfo
from pathlib import Path

from autograder.errors import FieldlabError
from autograder.model.receipts import UNREADABLE, Receipt, entry_for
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
    partners: Iterable[str] = (),
) -> Lateness:
    """`extra` is an extension in nbgrader's gradebook, and `zone` that of its exchange.

    `decided` are the days that were entered in the marking queue. An extension for any of the
    `partners` is one for their work.
    """
    receipt = receipt or Receipt()
    late = settings.late
    days = entry_for(student, receipt, settings.days_late.get(assignment, {}))
    if (days := decided if days is None else days) is not None:
        return _penalty(late, math.ceil(days) * MINUTES_A_DAY) if days else Lateness()
    extension = extension_of(settings, assignment, student, receipt, extra, partners)
    due = extension or settings.due.get(assignment)
    try:  # `collect` leaves out any timestamp.txt that came through an LMS, so this one is trusted
        handed_in = due and (
            read_timestamp(folder, zone or settings.timezone)
            or _local(receipt.submitted_at, settings)
        )
    except UnreadableTime as error:
        return Lateness() if late.policy == "none" else unknown_time(error)
    if due and handed_in:
        minutes = _minutes_late(handed_in, due)
        if late.policy != "none" and (
            doubt := _doubt_about_due(receipt, settings, handed_in, due, extension)
        ):
            return Lateness(0, doubt, undecided=True)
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


def extension_of(
    settings: Settings,
    assignment: str,
    student: str,
    receipt: Receipt,
    extra: timedelta | None = None,
    partners: Iterable[str] = (),
) -> datetime | None:
    """The latest that anybody has granted."""
    table, due = settings.extensions.get(assignment, {}), settings.due.get(assignment)
    found = [entry_for(student, receipt, table), *(table.get(p.casefold()) for p in partners)]
    if due and extra and not any(found):
        found.append(due + extra)
    if due and (theirs := _local(receipt.due, settings)) and _minutes_late(theirs, due) > 0:
        found.append(theirs)
    return max(filter(None, found), default=None)


def _doubt_about_due(
    receipt: Receipt,
    settings: Settings,
    handed_in: datetime,
    due: datetime,
    extension: datetime | None,
) -> str:
    is_late = _minutes_late(handed_in, due) > settings.late.grace_minutes
    if receipt.due == UNREADABLE and is_late:
        return "Moodle has another due date for this student, which cannot be read."
    theirs = None if extension else _local(receipt.due, settings)
    if (
        theirs
        and _minutes_late(due, theirs) > 0
        and _minutes_late(handed_in, theirs) > settings.late.grace_minutes
    ):
        return f"This is late by Moodle's due date, {theirs:%Y-%m-%d %H:%M}, which is before ours."
    return ""


def _local(text: str, settings: Settings) -> datetime | None:
    if text in ("", UNREADABLE):
        return None
    moment = datetime.fromisoformat(text)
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
