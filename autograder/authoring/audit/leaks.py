"""What may be a leak, and is for the author to judge. A release refuses the certain ones."""

from collections.abc import Iterator

from autograder.authoring.catalogue import Catalogue
from autograder.authoring.release.leaks import Handout, Secret, squeezed


def likely_leaks(handout: Handout, catalogue: Catalogue) -> Iterator[str]:
    """What an author shows in an ordinary notebook's own cells is taken to be meant."""
    secrets = handout.secrets()
    for task_id, task in catalogue.tasks.items():
        if not task.has_verdict:  # a choice: its hints give it away
            hints = [mistake.hint for mistake in task.mistakes if len(mistake.hint) > 30]
            secrets += [Secret(f"a hint for {task_id}", [hint]) for hint in hints]
    for name, text in handout.other_texts():
        yield from (_told(name, secret) for secret in secrets if secret.is_in(text))
    for name, _, released in handout.notebooks():
        if not released.has_referee:
            continue
        prose = squeezed("".join(cell.source for cell in released.cells if cell.type != "code"))
        code = [squeezed(cell.source) for cell in released.cells if cell.type == "code"]
        for secret in secrets:
            lines = [Secret(secret.what, [line]) for line in secret.lines]
            in_prose = [line for line in lines if line.is_in(prose)]
            if found := in_prose or [secret for cell in code if secret.is_in(cell)]:
                yield _told(f"{name}.ipynb", found[0])


def _told(name: str, secret: Secret) -> str:
    return f"{name} holds {secret.what}: {secret.lines[0][:70]}"
