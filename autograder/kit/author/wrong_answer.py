"""What a hidden test raises."""

import hashlib
from typing import Any

from autograder.kit.student.checking.judge import Verdict
from autograder.kit.student.checking.wording import brief


class WrongAnswer(AssertionError):
    """The grader passes the verdict on to the student and to the class report."""

    def __init__(self, verdict: Verdict, behaviour: Any) -> None:
        super().__init__(verdict.hint)
        self.verdict = verdict
        # A digest, so that like answers can be grouped without storing hidden outputs.
        self.behaviour = hashlib.sha256(ascii(brief(behaviour)).encode()).hexdigest()[:12]
