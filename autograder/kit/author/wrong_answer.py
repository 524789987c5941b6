"""What a hidden test raises."""

from autograder.kit.student.checking.judge import Verdict


class WrongAnswer(AssertionError):
    """The verdict and the example go on to the student, the marker and the report."""

    def __init__(self, verdict: Verdict, example: str = "") -> None:
        super().__init__(f"{verdict.hint}\n{example}".strip())
        self.verdict, self.example = verdict, example
