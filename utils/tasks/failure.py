"""What a hidden test raises."""

import hashlib
from typing import Any

from course.checking.compare import brief
from course.checking.judge import Verdict


class WrongAnswer(AssertionError):
    """The autograder passes `feedback` on to the student and to the class report."""

    def __init__(self, verdict: Verdict, behaviour: Any) -> None:
        super().__init__(verdict.hint)
        self.feedback = {
            "mistake": verdict.mistake,
            "hint": verdict.hint,
            "error": verdict.error,
            # A digest, so that like answers can be grouped without storing hidden outputs.
            "behaviour": hashlib.sha256(brief(behaviour).encode()).hexdigest()[:12],
        }
