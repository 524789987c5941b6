"""`fieldlab audit`: tests the tests. It changes nothing in the course folder."""

import tempfile
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from autograder.audit.leaks import find_leaks
from autograder.audit.trials import Trial, trials
from autograder.catalogue import Catalogue, read_catalogue
from autograder.folder import CourseFolder
from autograder.grade.plan import Plan
from autograder.grade.pool import grade_all
from autograder.grade.prepare import make_plan
from autograder.progress import track
from autograder.release import build
from autograder.run.launch import why_not_confined
from autograder.wording import plural


@dataclass(frozen=True)
class Audit:
    assignment: str
    catalogue: Catalogue
    findings: list[str]

    def summary(self) -> list[str]:
        mistakes, variants = (
            sum(len(task[part]) for task in self.catalogue.values())
            for part in ("mistakes", "variants")
        )
        tried = (
            f"the solution, a blank, {plural(mistakes, 'known mistake')} and "
            f"{plural(variants, 'other right way')}"
        )
        verdict = plural(len(self.findings), "finding") if self.findings else "all is well"
        return [f"{self.assignment}: tried {tried}; {verdict}.", *(f"  {f}" for f in self.findings)]


def audit(course: CourseFolder, assignment: str) -> Audit:
    with tempfile.TemporaryDirectory() as temporary:
        fresh = Path(temporary, assignment)
        masters = build(course, assignment, fresh)
        plan = make_plan(course, assignment, fresh, masters)
        catalogue = read_catalogue(course.root, masters)
        findings = _run_trials(plan, catalogue, assignment) + _shared_hints(catalogue)
        for handout in (fresh, course.path("release", assignment)):
            findings += find_leaks(plan, catalogue, course.path("source", assignment), handout)
    return Audit(assignment, catalogue, list(dict.fromkeys(findings)))


def _run_trials(plan: Plan, catalogue: Catalogue, assignment: str) -> list[str]:
    todo: list[Trial] = [trial for sheet in plan.sheets for trial in trials(sheet, catalogue)]
    jobs = [trial.job for trial in todo]
    results = track(grade_all(plan, not why_not_confined(), jobs), len(jobs), assignment)
    graded = {id(job): result for job, result in results}
    found = [
        [f"{trial.label} {finding}" for finding in trial.findings(graded[id(job)])]
        for trial, job in zip(todo, jobs, strict=True)
    ]
    return found[0] or [line for lines in found for line in lines]  # a bad solution spoils them all


def _shared_hints(catalogue: Catalogue) -> list[str]:
    return [
        f"{task_id} has two mistakes with the {part} {text!r}"
        for task_id, task in catalogue.items()
        for part in ("name", "hint")
        for text, uses in Counter(mistake[part] for mistake in task["mistakes"]).items()
        if uses > 1
    ]
