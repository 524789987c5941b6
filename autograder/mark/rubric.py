"""Keeps a question's rubric in step with its marking notes."""

from dataclasses import replace

from autograder.gradebook.marks import MarkBook
from autograder.model.marks import FULL_CREDIT, Item
from autograder.model.questions import QuestionKey


def follow_notes(book: MarkBook, key: QuestionKey, listed: list[Item]) -> None:
    """Until an item has been given, the rubric is that of today's notes, with any edits."""
    before = book.rubrics[key]
    if before and any(mark.items for _, mark in book.given(key)):
        return
    listed = listed or [Item(FULL_CREDIT, "Full credit", book.questions[key].cell.points)]
    edited = {item.id: item for item in before if item.stamp}
    rubric = {item.id: edited.get(item.id, item) for item in listed}
    for item in before:  # an assistant's page may still have it
        rubric.setdefault(item.id, item if item.stamp else replace(item, removed=True))
    if list(rubric.values()) != before:
        book.set_rubric(key, list(rubric.values()))
