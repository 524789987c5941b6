"""1,399 simulated horseshoe bats. course/data/bats.md says which figures are published."""

import numpy as np

SEED = 1  # one under which k = 3 does clearly worse than k = 25 on the test bats
BATS, TRAINING_BATS = 1399, 1130
SPECIES = np.array(["Acuminate", "Blasius's", "Guinean"])
FUR = np.array(["light brown", "dark brown", "red"])
FUR_SHARES = [(0.15, 0.55, 0.3), (0.8, 0.15, 0.05), (0.25, 0.45, 0.3)]
# (lowest, mean, highest) for each species
RANGES = {
    "wingspan_mm": [(280, 305, 330), (270, 290, 310), (265, 285, 305)],
    "tail_area_mm2": [(520, 660, 800), (480, 610, 740), (460, 590, 720)],
    "call_hz": [(80e3, 87.5e3, 95e3), (85e3, 91.5e3, 98e3), (82e3, 85e3, 88e3)],
    "forearm_mm": [(44, 49.6, 53), (41, 44.5, 51), (44, 46.5, 50)],
    "mass_g": [(9.6, 12.1, 16), (7, 10.3, 15), (8, 9.5, 11)],
}


def table(seed: int = SEED) -> dict[str, np.ndarray]:
    rng = np.random.default_rng(seed)
    species = rng.integers(len(SPECIES), size=BATS)

    def measure(name: str) -> np.ndarray:
        low, mean, high = np.array(RANGES[name])[species].T
        values = np.full(BATS, np.inf)
        while (outside := (values < low) | (values > high)).any():
            values[outside] = rng.normal(mean, (high - low) / 6)[outside]
        return values

    return {
        "species": SPECIES[species],
        "wingspan_mm": measure("wingspan_mm").round().astype(int),
        "tail_area_mm2": measure("tail_area_mm2").round().astype(int),
        "call_hz": measure("call_hz").round(-2).astype(int),
        "fur_colour": np.array([rng.choice(FUR, p=FUR_SHARES[number]) for number in species]),
        "forearm_mm": measure("forearm_mm").round(2),
        "mass_g": measure("mass_g").round(2),
        "part": np.where(np.arange(BATS) < TRAINING_BATS, "training", "test"),
    }
