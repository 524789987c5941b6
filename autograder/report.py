"""One page for the instructor: who needs attention, and what the class misunderstood."""

import os
import statistics
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import quote

from autograder.folder import CourseFolder
from autograder.pages import write_page
from autograder.results import Mark, Standing, Status
from autograder.standings import Class

STRUGGLING = 0.4  # below this share of the marked points


@dataclass
class Group:
    example: Mark
    students: list[Standing] = field(default_factory=list)


@dataclass(frozen=True)
class Success:
    title: str
    share: float | None  # of the points, among the marked answers
    right: int
    blank: int
    unmarked: int


def write_report(course: CourseFolder, students: Class, pages: dict[str, Path]) -> Path:
    path = course.root / "reports" / f"{students.assignment}.html"
    scored = [standing for standing in students.standings if standing.score is not None]
    scores = [standing.score or 0 for standing in scored]
    most = scored[0].max_score if scored else 0
    tenths = Counter(min(int(10 * score / (most or 1) + 1e-9), 9) for score in scores)
    groups = group_wrong_answers(scored)
    write_page(
        path,
        "report.html",
        **{"class": students},
        links={
            s: quote(Path(os.path.relpath(p, path.parent)).as_posix()) for s, p in pages.items()
        },
        attention=_attention(students.standings),
        scores=scores,
        most=most,
        median=statistics.median(scores or [0]),
        provisional=sum(standing.status != Status.GRADED for standing in scored),
        histogram=[tenths[tenth] for tenth in range(10)],
        questions=[_success(marks) for marks in zip(*(s.marks for s in scored), strict=True)],
        known=[group for group in groups if group.example.outcome.mistake],
        unknown=[group for group in groups if not group.example.outcome.mistake],
    )
    return path


def group_wrong_answers(standings: list[Standing]) -> list[Group]:
    """By question, and by the mistake's name or else by behaviour. The largest group first."""
    groups: dict[tuple[str, str], Group] = {}
    for standing in standings:
        for mark in standing.marks:
            if not mark.is_full and (kind := mark.outcome.mistake or mark.outcome.behaviour):
                groups.setdefault((mark.title, kind), Group(mark)).students.append(standing)
    return sorted(groups.values(), key=lambda group: -len(group.students))


def _success(marks: tuple[Mark, ...]) -> Success:
    scores = [mark.score for mark in marks if mark.score is not None]
    return Success(
        marks[0].title,
        statistics.fmean(scores) / marks[0].points if scores and marks[0].points else None,
        right=sum(mark.is_full for mark in marks),
        blank=sum(mark.outcome.blank for mark in marks),
        unmarked=len(marks) - len(scores),
    )


def _attention(standings: list[Standing]) -> dict[str, list[tuple[Standing, str]]]:
    found = defaultdict(list)
    for standing in standings:
        if standing.status != Status.GRADED:
            found[standing.status.capitalize()].append((standing, standing.reason))
        marked = [mark for mark in standing.marks if mark.score is not None]
        earned, possible = sum(m.score or 0 for m in marked), sum(m.points for m in marked)
        if earned < STRUGGLING * possible:
            blank = sum(mark.outcome.blank for mark in marked)
            why = f"{earned:g} of the {possible:g} points marked so far; {blank} left blank."
            found[f"Under {STRUGGLING:.0%}"].append((standing, why))
        if standing.lateness:
            found["Late"].append((standing, standing.lateness))
        if standing.repairs:
            found["Repaired"].append((standing, " ".join(standing.repairs)))
    urgent = [Status.COULD_NOT_GRADE, Status.NEEDS_GRADING, Status.AWAITING_MARKING]
    order = [*(status.capitalize() for status in urgent), *sorted(found, reverse=True)]
    return {heading: found[heading] for heading in order if heading in found}
