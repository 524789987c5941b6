"""The instructor's own solution goes first, since the others are read in its light."""

import contextlib
from collections.abc import Generator

from autograder.errors import FieldlabError
from autograder.grade.pool import grade_all
from autograder.model.plans import Job, JobResult, Plan
from autograder.score.solution import Solution


def grade_after_trial(
    plan: Plan, confined: bool, jobs: list[Job]
) -> Generator[tuple[Job, JobResult], None, None]:
    if not jobs:
        return
    trial, solution, waiting = plan.solution_job, None, []
    with contextlib.closing(grade_all(plan, confined, [trial, *jobs])) as results:
        for job, graded in results:
            if job is trial:
                solution = _solution(plan, graded)
            else:
                waiting.append((job, graded))
            while solution and waiting:
                job, graded = waiting.pop(0)
                yield job, solution.settle(graded)


def try_solution(plan: Plan, confined: bool) -> Solution:
    ((_, graded),) = grade_all(plan, confined, [plan.solution_job])
    return _solution(plan, graded)


def _solution(plan: Plan, graded: JobResult) -> Solution:
    if failure := graded.result.failure:
        raise FieldlabError(f"Your own solution cannot be graded, so nothing was. {failure}")
    return Solution(plan, graded)
