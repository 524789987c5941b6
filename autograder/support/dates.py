"""Read a date and time as people and programs write them, and guess nothing."""

import functools
import re
from contextlib import suppress
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from zoneinfo import ZoneInfo, available_timezones

ZONE_NAME = re.compile(r"\s(?!AM$|PM$)([A-Z]{3,5}|[A-Za-z]{3,}/[\w/+-]+)$")
# dateutil reads these with the sign reversed, as POSIX does.
NAMED_OFFSET = re.compile(r"(?:UTC|GMT)(?=[+-])")


def parse_time(text: str, zone: tzinfo | None) -> datetime:
    """A day without a time ends at 23:59. `zone` is what an abbreviation may stand for.

    The result is naive if the text names no time zone.
    Raises ValueError, with the words that follow the value in a message.
    """
    text = NAMED_OFFSET.sub("", text.strip())
    named = ZONE_NAME.search(text)
    moment = _parse(text[: named.start()] if named else text)
    return _in_named_zone(moment, named[1], zone) if named and not moment.tzinfo else moment


def _parse(text: str) -> datetime:
    from dateutil.parser import parse  # slow to import, and most courses have no dates

    if len(text) > 100 or not re.search(r"\d{4}", text):
        raise ValueError("is not a date with its year in full, such as 2027-02-01 23:59")
    try:
        one = parse(text, default=datetime(2000, 1, 1), tzinfos=_offset)
        other = parse(
            text,
            default=datetime(2004, 3, 3, 23),
            tzinfos=_offset,
            dayfirst=not text[:4].isdigit(),
        )
    except (ValueError, OverflowError) as error:
        raise ValueError("is not a date such as 2027-02-01 23:59") from error
    if one.date() != other.date() or not 1970 < one.year < 3000:
        raise ValueError("can be read in more than one way: write it as year-month-day")
    return one if one.hour == other.hour else one.replace(hour=23, minute=59)


def _offset(name: str | None, seconds: int | None) -> tzinfo | None:
    if name and seconds is None:
        raise ValueError(name)
    return None if seconds is None else timezone(timedelta(seconds=seconds))


def _in_named_zone(moment: datetime, name: str, zone: tzinfo | None) -> datetime:
    """The course's own zone comes first. Failing that, the whole world has to agree."""
    for fold in (0, 1):
        if (local := moment.replace(tzinfo=zone, fold=fold)).tzname() == name:
            return local
    if name in ("UTC", "GMT"):
        return moment.replace(tzinfo=UTC)
    offsets = _abbreviations(moment.year).get(name, set())
    if len(offsets) > 1:
        raise ValueError(f"has the time zone {name}, a name that several zones share")
    if offsets:
        return moment.replace(tzinfo=timezone(min(offsets)))
    with suppress(KeyError, ValueError, OSError):
        return moment.replace(tzinfo=ZoneInfo(name))
    raise ValueError(f"has the unknown time zone {name}")


@functools.cache
def _abbreviations(year: int) -> dict[str, set[timedelta]]:
    found: dict[str, set[timedelta]] = {}
    for zone in map(ZoneInfo, available_timezones()):
        for moment in (datetime(year, month, 15, tzinfo=zone) for month in (1, 7)):
            found.setdefault(moment.tzname() or "", set()).add(moment.utcoffset() or timedelta())
    return found
