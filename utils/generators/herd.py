"""120 simulated deer, without labels. The card is course/data/herd.md."""

import numpy as np

SEED = 1  # one under which some starts end badly, and scaling changes some deer's cluster
SIZES = (50, 45, 25)
# Mass in lb and antler points, for each of the three groups.
MEANS = np.array([(120, 1.0), (230, 5.0), (320, 11.5)])
SPREADS = np.array([(22, 0.9), (30, 1.1), (34, 1.3)])


def table(seed: int = SEED) -> dict[str, np.ndarray]:
    rng = np.random.default_rng(seed)
    group = rng.permutation(np.repeat(np.arange(len(SIZES)), SIZES))
    mass, points = rng.normal(MEANS[group], SPREADS[group]).round().clip(0).astype(int).T
    return {"mass_lb": mass, "antler_points": points}
