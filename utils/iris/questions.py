"""The numbers that the iris lesson asks for."""

from utils.tasks import Number

shuffled = Number(
    "iris-shuffled",
    "shuffled_accuracy",
    right=1.0,
    why="Each point is its own nearest neighbour, so it gets its own label back.",
    mistakes={
        0.5: (
            "chance expected on the training set",
            "That is what to expect on new points. But these are the training points: "
            "which stored point is the nearest to each?",
        ),
        0.0: (
            "shuffled labels expected to fail",
            "The model is scored against the same shuffled labels that it stored. "
            "Follow one point: who is its one voter?",
        ),
        100.0: ("shuffled accuracy in percent", "Write an accuracy as a share between 0 and 1."),
    },
    between=(0, 1),
)

library = Number(
    "iris-library",
    "sepal_accuracy",
    right=0.74,
    why="From their sepals alone, 37 of the 50 test flowers are named rightly.",
    mistakes={
        0.88: (
            "training flowers scored",
            "That is the accuracy on the training flowers. Predict the ones that `fit` never saw.",
        ),
        0.68: (
            "k left at 5",
            "That is what five neighbours give. Tell the classifier how many you want.",
        ),
        0.70: (
            "fitted to the test flowers",
            "That comes from a model fitted to the test flowers. Only `predict` may see those.",
        ),
        0.92: ("petals used too", "That is the score with all four features. Use just the sepals."),
        74.0: ("iris accuracy in percent", "Keep the share that `accuracy_score` gives."),
    },
    between=(0, 1),
)
