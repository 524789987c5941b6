"""Fieldlab's figures and sliders. They live in the installed package; a release gets a copy."""

from autograder.kit.student import drawing

__path__[:0] = drawing.__path__
