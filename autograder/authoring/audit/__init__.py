"""`fieldlab audit`: tests the tests. It changes nothing in the course folder."""

import tempfile
from dataclasses import dataclass
from pathlib import Path

from autograder.authoring.audit.leaks import likely_leaks
from autograder.authoring.audit.trials import trials
from autograder.authoring.audit.wiring import loose_ends, shared_hints
from autograder.authoring.catalogue import Catalogue
from autograder.authoring.release import build, handout_in
from autograder.authoring.release.leaks import certain_leaks
from autograder.grade.prepare import make_plan
from autograder.grade.trial import grade_after_trial
from autograder.model.folder import CourseFolder
from autograder.model.plans import Plan
from autograder.run.launch import why_not_confined
from autograder.support.terminal import plural, track


@dataclass(frozen=True)
class Audit:
    assignment: str
    catalogue: Catalogue
    findings: list[str]

    def summary(self) -> list[str]:
        tasks = self.catalogue.tasks.values()
        mistakes = plural(sum(len(task.mistakes) for task in tasks), "known mistake")
        variants = plural(sum(len(task.variants) for task in tasks), "other right way")
        verdict = plural(len(self.findings), "finding") if self.findings else "all is well"
        first = (
            f"{self.assignment}: tried the solution, a blank, {mistakes} and {variants}; {verdict}."
        )
        return [first, *(f"  {finding}" for finding in self.findings)]


def audit(course: CourseFolder, assignment: str) -> Audit:
    with tempfile.TemporaryDirectory() as temporary:
        fresh = Path(temporary, assignment)
        masters, catalogue = build(course, assignment, fresh, mutate=True)
        plan = make_plan(course, assignment, fresh, masters)
        findings = (
            _run_trials(plan, catalogue, assignment)
            + shared_hints(catalogue)
            + catalogue.weak_spots
        )
        for folder in (fresh, course.path("release", assignment)):
            handout = handout_in(course, assignment, folder)
            leaks = [*certain_leaks(handout), *likely_leaks(handout, catalogue)]
            where = "" if folder is fresh else "in the last release, "
            findings += [where + leak for leak in leaks if leak not in findings]
    return Audit(assignment, catalogue, list(dict.fromkeys(findings)))


def _run_trials(plan: Plan, catalogue: Catalogue, assignment: str) -> list[str]:
    todo = {planned.name: list(trials(planned, catalogue)) for planned in plan.notebooks}
    jobs = [plan.solution_job, *(trial.job for each in todo.values() for trial in each)]
    results = grade_after_trial(plan, not why_not_confined(), jobs)
    graded = dict(track(results, len(jobs), assignment))
    findings: list[str] = []
    for planned in plan.notebooks:
        findings += loose_ends(planned, catalogue, graded[jobs[0]].runs.get(planned.name, {}))
        solution, *others = (
            [f"{trial.label} {finding}" for finding in trial.findings(graded[trial.job])]
            for trial in todo[planned.name]
        )
        findings += solution or [line for lines in others for line in lines]  # it spoils them all
    return findings
