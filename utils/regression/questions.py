"""The typed answers of the deer regression lesson."""

from utils.tasks import Choice, Number

step = Number(
    "deer-step",
    "next_c",
    right=70.0,
    why="The slope is negative, so downhill is to the right: 65 − 0.2 × (−25) = 70.",
    mistakes={
        60.0: (
            "stepped uphill by hand",
            "That is a step uphill. If the slope is negative, does a larger c cost more or less?",
        ),
        90.0: (
            "whole slope taken by hand",
            "The right direction, but you moved by the whole slope. Use the learning rate.",
        ),
        40.0: (
            "slope added by hand",
            "You added the slope itself. Shorten it with the learning rate, and go against it.",
        ),
        5.0: ("step given for the result", "That is how far c moves. Where does it end up?"),
    },
)

rate = Choice(
    "deer-rate",
    "remedy",
    right="lower rate",
    why="Each step overshoots the bottom and lands higher up the far side. Shorter steps cure it.",
    mistakes={
        "higher rate": (
            "higher rate for a rising cost",
            "A rate that is too low makes the cost fall slowly, but it does fall. "
            "Which end of the slider makes it rise?",
        ),
        "more steps": (
            "more steps for a rising cost",
            "Each step makes things worse, so more of them will not help. Why is each one worse?",
        ),
        "more gardens": (
            "more data for a rising cost",
            "Descent can lower the cost on any survey, large or small. The fault is in the steps.",
        ),
    },
    spellings={
        "lower": "lower rate",
        "lower learning rate": "lower rate",
        "higher": "higher rate",
        "higher learning rate": "higher rate",
    },
)

forecast = Number(
    "deer-forecast",
    "percent_eaten",
    right=31.93,
    within=1.0,
    why="About 32%: a third of the garden, give or take.",
    mistakes={
        0.32: ("share given for percent", "That is a share of 1. Give it in percent."),
        68.07: ("percent left over", "That is what the deer leave. How much do they eat?"),
        99.53: (
            "forecast with parameters reversed",
            "Nearly the whole garden? The first of the three numbers goes with the square.",
        ),
        27.31: ("forecast without the square", "You multiplied a by 1.4, and not by its square."),
        38.83: ("forecast with x doubled", "The square of 1.4 is not 2.8."),
        148.5: (
            "forecast with a squared",
            "More than the whole garden! Square the distance before you multiply it by a.",
        ),
    },
)
