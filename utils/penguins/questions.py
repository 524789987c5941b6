"""The number and the choice that the penguins lesson asks for."""

from utils.tasks import Choice, Number

balanced = Number(
    "penguins-balanced",
    "balanced_accuracy",
    right=2 / 3,
    why="The recalls are 1, 0 and 1. The Chinstraps count for a third, however few they are.",
    mistakes={
        0.98: (
            "plain accuracy given",
            "That is the plain accuracy, in which each penguin counts the same. "
            "Here each species does.",
        ),
        0.0: ("rare class's recall given", "That is the Chinstraps' recall. There are two more."),
        1.0: (
            "missed class left out",
            "A species that is never predicted still has a recall, and it counts in the mean.",
        ),
        2.0: ("recalls added up", "That is the sum of the recalls. We want their mean."),
        0.5: ("two classes counted", "There are three species, and each has a recall of its own."),
        66.67: ("balanced accuracy in percent", "Give it as a share between 0 and 1."),
    },
    within=0.01,
    between=(0, 1),
)

leaks = Choice(
    "penguins-leaks",
    "leaky_steps",
    right=["A", "C", "E"],
    why="In A and E the test penguins shape the training data, and in C they choose the model. "
    "B uses each penguin's own row, and D only the training set.",
    mistakes={
        "A": (
            "scaling leak missed",
            "Whose measurements go into a mean that is taken before the split?",
        ),
        "B": (
            "row-wise feature taken for a leak",
            "A bill's shape comes from that penguin alone. Does any other row learn from it?",
        ),
        "C": (
            "tuning leak missed",
            "Choosing a setting is also a way of learning from data.",
        ),
        "D": (
            "training statistics taken for a leak",
            "Knowledge may flow from the training set to the test set. A leak goes the other way.",
        ),
        "E": (
            "filling leak missed",
            "Where does the number that fills a training penguin's hole come from?",
        ),
    },
)
