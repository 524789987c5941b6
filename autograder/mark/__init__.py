"""Marking by a person: the queue, its page, and the files that go to assistants and back."""
