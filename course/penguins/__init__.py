"""Data, pictures and sliders for the penguins lesson."""

from course.penguins.pictures import (
    plot_bills,
    plot_confusion,
    plot_errors,
    plot_folds,
    plot_guesses,
    plot_penguins,
)
from course.penguins.sliders import explore_averages, explore_rarity, explore_units
from course.penguins.table import SPECIES, load, load_raw, show_first_rows

__all__ = [
    "SPECIES",
    "explore_averages",
    "explore_rarity",
    "explore_units",
    "load",
    "load_raw",
    "plot_bills",
    "plot_confusion",
    "plot_errors",
    "plot_folds",
    "plot_guesses",
    "plot_penguins",
    "show_first_rows",
]
