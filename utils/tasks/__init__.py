"""Task, Choice and Number. They live in the installed package."""

from autograder.kit.author import *  # noqa: F403
