"""Answers that are graded to test the tests, and what must come of each."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from autograder.catalogue import Catalogue
from autograder.cells import Cell
from autograder.grade.plan import Graded, Job, Sheet
from autograder.grade.trial import describe

SWITCH_CHECKS_ON = Cell("code", "import os; os.environ.pop('NBGRADER_EXECUTION')")


@dataclass(frozen=True)
class Trial:
    label: str
    sheet: Sheet
    cells: list[Cell]
    answer: str = ""  # the cell under trial; none for the whole solution and the blank
    is_blank: bool = False
    mistake: str = ""
    hint: str = ""
    has_verdict: bool = False  # whether its visible check says right or wrong

    @property
    def job(self) -> Job:
        return Job(self.label, {self.sheet.name: self.cells})

    def findings(self, graded: Graded) -> Iterator[str]:
        if graded.result.failure:
            yield graded.result.failure
            return
        replies = graded.replies[self.sheet.name]
        outcomes = {o.cell: o for o in graded.result.outcomes if o.notebook == self.sheet.name}
        for question in self.sheet.questions:
            name, points, outcome = (
                question.cell.name,
                question.cell.points,
                outcomes[question.cell.name],
            )
            is_wrong = self.mistake and self.answer in [answer.name for answer in question.answers]
            if not question.cell.is_test or not points:
                continue
            if self.is_blank and outcome.score:
                yield f"earns {outcome.score:g} of {points:g} in {name}"
            elif is_wrong and outcome.score == points:
                yield f"loses nothing in {name}"
            elif is_wrong and outcome.mistake != self.mistake:
                yield f"is taken for {outcome.mistake or 'an unknown mistake'!r} in {name}"
            elif not (self.is_blank or is_wrong) and outcome.score != points:
                why = outcome.error.message if outcome.error else outcome.hint
                yield f"loses points in {name}: {why}"
        for position, reply in replies.items():
            if self.cells[position].origin is None and ("error" in reply or reply["stopped"]):
                start = self.cells[position].source.partition("\n")[0]
                yield f"breaks Run All at `{start}`: {describe(reply)}"
        if self.answer:
            yield from self._visible_findings(replies[len(self.cells) - 1].get("outputs", []))

    def _visible_findings(self, outputs: list[dict[str, str]]) -> Iterator[str]:
        said = " ".join(output.get("text/plain", "") for output in outputs)
        if not self.has_verdict:
            if not said.startswith("✎"):
                yield f"is not simply noted by the visible check, which says: {said}"
        elif not said.startswith("✗" if self.mistake else "✓") or self.hint not in said:
            yield f"is told by the visible check: {said.splitlines()[0] if said else 'nothing'}"


def trials(sheet: Sheet, catalogue: Catalogue) -> Iterator[Trial]:
    yield Trial("the solution", sheet, _as_students_run_it(sheet, sheet.solution))
    blank = _as_students_run_it(sheet, sheet.released.cells)
    yield Trial("the blank notebook", sheet, blank, is_blank=True)
    for question in sheet.questions:
        for answer in question.answers if question.cell.is_test else []:
            if task := catalogue.get(answer.name):
                yield from _task_trials(sheet, answer.name, question.cell, task)


def _task_trials(sheet: Sheet, answer: str, test: Cell, task: dict) -> Iterator[Trial]:
    check = Cell("code", sheet.released.cells[test.origin or 0].source)

    def trial(label: str, source: str, mistake: str = "", hint: str = "") -> Trial:
        cells = [replace(c, source=source) if c.name == answer else c for c in sheet.solution]
        cells += [SWITCH_CHECKS_ON, check]
        has_verdict = task["graded"] == task["practice"]
        return Trial(f"{answer}, {label}", sheet, cells, answer, False, mistake, hint, has_verdict)

    for number, source in enumerate([task["solution"], *task["variants"]]):
        yield trial(f"right way {number}" if number else "the reference", source)
    for wrong in [*task["mistakes"], *task["slips"]]:
        yield trial(repr(wrong["name"]), wrong["source"], wrong["name"], wrong.get("hint", ""))


def _as_students_run_it(sheet: Sheet, cells: list[Cell]) -> list[Cell]:
    """Adds what grading skips: the figures, the sliders and the visible checks."""
    if not sheet.master.has_referee:
        return cells
    result = [SWITCH_CHECKS_ON]
    for cell in cells:
        result += [cell] + [Cell("code", cell.source)] * (cell.is_test or cell.is_display_only)
    return result
