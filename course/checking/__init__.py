"""Fieldlab's checks. They live in the installed package, and each release gets a copy."""

from autograder.kit.student import checking

__path__[:0] = checking.__path__
