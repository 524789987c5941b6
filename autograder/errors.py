"""Faults that are reported in a sentence, without a traceback."""


class FieldlabError(Exception):
    """Stops a command. The message names the cause and what to do next."""


class CannotGrade(Exception):
    """One submission gets no score, for the reason in the message. The others carry on."""


class MachineFault(Exception):
    """Something other than the student's work went wrong, so another try may go better."""
