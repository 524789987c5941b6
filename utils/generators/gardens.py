"""100 simulated gardens and how much of each the deer ate. The card is course/data/gardens.md."""

import numpy as np

SEED = 11  # one under which the fitted curve gives 32% at 1.4 km
GARDENS, TRAINING_GARDENS = 100, 60
CURVE = (9.0, -48.0, 90.0)  # a, b and c for a garden with neither fence nor dog
FENCE, DOG, NOISE = -12.0, -8.0, 3.0  # percentage points


def table(seed: int = SEED) -> dict[str, np.ndarray]:
    rng = np.random.default_rng(seed)
    distance = rng.uniform(0.05, 2.6, GARDENS).round(2)
    fence, dog = (rng.random((2, GARDENS)) < 0.4).astype(int)
    eaten = np.polyval(CURVE, distance) + FENCE * fence + DOG * dog + rng.normal(0, NOISE, GARDENS)
    return {
        "distance_km": distance,
        "fence": fence,
        "dog": dog,
        "eaten_percent": eaten.clip(0, 100).round(1),
        "part": np.where(np.arange(GARDENS) < TRAINING_GARDENS, "training", "test"),
    }
