"""The choices of the bats lesson."""

from utils.tasks import Choice

MEASURED = {
    "wingspan": "A wingspan is a length in millimetres, and one can be twice another.",
    "tail area": "An area is measured in mm², and you can average it.",
    "echolocation frequency": "You hear a frequency as a pitch, but it is a number of hertz.",
    "forearm length": "A forearm is measured with callipers, in millimetres.",
    "body mass": "A mass is read off a scale, in grams.",
}

numerical = Choice(
    "a-numerical",
    "numerical_variables",
    right=list(MEASURED),
    why="All five are measured in units. Species and fur colour only name a category.",
    mistakes={
        **{name: (f"{name} left out", why) for name, why in MEASURED.items()},
        "species": (
            "species taken for a number",
            "We could number the species 1, 2 and 3, but what would their average mean?",
        ),
        "fur colour": (
            "fur colour taken for a number",
            "Fur colour is recorded as one of three names. Red minus light brown is no number.",
        ),
    },
    spellings={
        "fur color": "fur colour",
        "fur": "fur colour",
        "colour": "fur colour",
        "color": "fur colour",
        "frequency": "echolocation frequency",
        "forearm": "forearm length",
        "mass": "body mass",
        "wingspan (mm)": "wingspan",
        "tail area (mm²)": "tail area",
        "echolocation frequency (Hz)": "echolocation frequency",
        "forearm length (mm)": "forearm length",
        "body mass (g)": "body mass",
    },
)

problem = Choice(
    "b-problem",
    "problem_type",
    right="classification",
    why="The output, species, is a category. That the inputs are numbers does not matter.",
    mistakes={
        "regression": (
            "named after the inputs",
            "The inputs are numbers, but a problem is named after its output. What do we predict?",
        )
    },
)

best_k = Choice(
    "c-best-k",
    "best_k",
    right="25",
    why="With 25 voters, one unusual bat cannot claim an island of its own.",
    mistakes={
        "3": (
            "overfitting preferred",
            "k = 3 fits the training bats more closely, islands and all. "
            "Would those islands be in the same places if we caught 1,130 other bats?",
        )
    },
    spellings={"k = 3": "3", "k = 25": "25"},
)

new_bat = Choice(
    "d-species",
    "new_bat_species",
    right="Blasius's",
    why="Most of its nearest neighbours are Blasius's horseshoe bats.",
    mistakes={
        "Acuminate": (
            "new bat read as Acuminate",
            "Acuminate bats have much longer forearms. Find the star in the plots again.",
        ),
        "Guinean": (
            "new bat read as Guinean",
            "Guinean bats are not far off, but count the markers closest to the star.",
        ),
    },
    spellings={
        "Blasius": "Blasius's",
        "blasii": "Blasius's",
        "acuminatus": "Acuminate",
        "guineensis": "Guinean",
    },
)
