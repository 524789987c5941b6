"""Runs one repaired notebook from top to bottom, and gives each graded cell its outcome."""

from dataclasses import dataclass, replace
from typing import Any

from autograder import fingerprints
from autograder.cells import Cell
from autograder.grade.plan import Sheet
from autograder.limits import Limits
from autograder.questions import Question
from autograder.repair import text
from autograder.results import Answer, Outcome, OwnError
from autograder.run.session import Session
from autograder.run.wire import Message
from autograder.score.own_errors import cell_file, own_error, syntax_error
from autograder.score.referee import Referee
from autograder.score.rules import points_for

LONGEST_KEPT = 20_000  # of an answer, for feedback; Formgrader shows all of it


@dataclass
class Ran:
    reply: Message  # from the student's process or the referee; for the instructor's eyes only
    error: OwnError | None = None  # fit for the student's

    @property
    def failed(self) -> bool:
        return "error" in self.reply or bool(self.reply.get("stopped"))


class Scorer:
    def __init__(self, session: Session, limits: Limits) -> None:
        self._session, self._limits = session, limits
        self._secrets_seen = False

    def run(self, sheet: Sheet, cells: list[Cell]) -> dict[int, Ran]:
        """What each code cell did, by its position."""
        self._session.next_notebook()
        referee = Referee(self._session, sheet.master, self._limits.cell_seconds)
        known = cells + sheet.released.cells  # the stubs name what an answer should have defined
        ran, skipped = {}, _skippable(cells)
        for position, cell in enumerate(cells):
            if cell.type != "code" or position in skipped:
                continue
            # The master has the hidden tests; a student's own cell has no master.
            source = sheet.master.cells[cell.origin or 0].source if cell.is_locked else cell.source
            self._secrets_seen |= source != cell.source
            if cell.is_test and sheet.master.has_referee:
                reply = referee.run_test(replace(cell, source=source))
            else:
                request = {"source": source, "file": cell_file(position), "role": _role(cell)}
                reply = self._session.run_cell(request | {"answers": sheet.answer_names})
                reply.pop("feedback", None)  # only the referee's words reach a student unchecked
            ran[position] = Ran(reply, self._own_error(reply, cell, known))
        return ran

    def _own_error(self, reply: Message, cell: Cell, cells: list[Cell]) -> OwnError | None:
        if reply.get("stopped"):
            return OwnError(reply["stopped"])
        if not (error := reply.get("error")):
            return None
        never_ran = isinstance(error, dict) and not error.get("file") and not cell.is_locked
        found = syntax_error(cell.source) if never_ran else None
        return found or own_error(error, cells, self._secrets_seen)


def outcomes(sheet: Sheet, cells: list[Cell], ran: dict[int, Ran]) -> list[Outcome]:
    positions = {cell.origin: position for position, cell in enumerate(cells)}
    return [_outcome(sheet, question, cells, positions, ran) for question in sheet.questions]


def _outcome(
    sheet: Sheet, question: Question, cells: list[Cell], positions: Any, ran: dict[int, Ran]
) -> Outcome:
    graded = question.cell
    places = [positions[answer.origin] for answer in question.answers]
    answers = [Answer(cells[p].name, cells[p].type, _shortened(cells[p].source)) for p in places]
    blank = bool(places) and all(_is_blank(cells[p], sheet) for p in places)
    outcome = Outcome(sheet.name, graded.name, None, answers, blank)
    if not graded.is_test:
        return replace(outcome, score=0.0 if blank else None)
    test = ran[positions[graded.origin]]
    if not test.failed:
        return replace(outcome, score=points_for(graded, test.reply.get("credit")))
    outcome = replace(outcome, score=0.0)
    if blank:
        return outcome
    feedback = test.reply.get("feedback", {})
    error = next((ran[p].error for p in places if p in ran and ran[p].error), None)
    if feedback and (feedback.get("mistake") or not error):
        told = {part: str(feedback.get(part) or "") for part in ("mistake", "hint", "behaviour")}
        return replace(outcome, error=test.error, **told)  # type: ignore[arg-type]
    if error is None and (check := _failed_check(sheet, graded, positions[graded.origin], test)):
        return replace(outcome, hint=check[0], behaviour=fingerprints.of_values(check)[:12])
    error = error or test.error or OwnError("Error")
    return replace(outcome, error=error, behaviour=fingerprints.of_values(error.message)[:12])


def _failed_check(sheet: Sheet, test: Cell, position: int, ran: Ran) -> tuple[str, Any] | None:
    """A hint and a line number, when it was the test itself that objected."""
    error = ran.reply.get("error")
    if ran.reply.get("stopped") or not isinstance(error, dict) or error.get("type") == "NameError":
        return None
    number = error.get("line") if error.get("file") == cell_file(position) else None
    number = ran.reply.get("test line", number)
    if number is None:
        return None
    lines = dict(enumerate(test.source.split("\n"), 1))
    line = lines.get(number, "").strip() if type(number) is int else ""
    shown = map(str.strip, sheet.released.cells[test.origin or 0].source.split("\n"))
    is_visible = line and line in shown
    return f"This check failed: `{line}`" if is_visible else "A hidden test failed.", number


def _shortened(source: str) -> str:
    if len(source) <= LONGEST_KEPT:
        return source
    return f"{source[:LONGEST_KEPT]}\n[Cut here. Version {fingerprints.of_values(source)[:8]}.]"


def _is_blank(answer: Cell, sheet: Sheet) -> bool:
    stub = sheet.released.cells[answer.origin or 0].source
    return answer.source.split() in ([], stub.split()) and not answer.attachments


def _skippable(cells: list[Cell]) -> set[int]:
    """Empty cells, and display-only ones unless the student's code uses a name from them."""
    skipped, needed = set(), set[str]()
    has_any = any(cell.is_display_only for cell in cells)
    for position, cell in reversed(list(enumerate(cells))):
        if not (cell.is_test or cell.source.strip()):
            skipped.add(position)
        elif has_any and cell.type == "code" and (cell.is_display_only or not cell.is_locked):
            names = text.names(cell.source)
            if cell.is_display_only and needed.isdisjoint(names.bound):
                skipped.add(position)
            else:
                needed |= names.used - names.bound
    return skipped


def _role(cell: Cell) -> str:
    if cell.is_test:
        return "test"
    if cell.is_answer:
        return "answer"
    return "own" if cell.origin is None else "locked"
