"""Cross-validation of the mass model, scaled afresh in each round."""

import numpy as np

from utils.penguins.features import scaled, standardise
from utils.penguins.folds import folds, split_fold
from utils.penguins.regression import predict_masses, regression
from utils.tasks import Arguments, Array, Random, Task


def cross_validate(X: Array, mass: Array, k: int, n_folds: int) -> float:
    errors = []
    for fold in range(n_folds):
        fit, held = split_fold(len(X), n_folds, fold)
        X_fit, X_held = standardise(X[fit], X[fit]), standardise(X[fit], X[held])
        predicted = predict_masses(X_fit, mass[fit], X_held, k)
        errors.append(np.mean(np.abs(predicted - mass[held])))
    return float(np.mean(errors))


def error_per_penguin(X: Array, mass: Array, k: int, n_folds: int) -> list[float]:
    """Averaging over penguins, not over rounds, differs a little when folds differ in size."""
    return [penguin_by_penguin(X, mass, k, n_folds)]


def colony(rng: Random) -> Arguments:
    """Features are skewed, so that it matters which rows the scale comes from."""
    n_folds, columns = int(rng.choice([2, 3, 4, 6])), rng.integers(2, 5)
    X = rng.lognormal(0, 1, (rng.integers(20, 26), columns)) * 10.0 ** rng.permutation(columns)
    return X, rng.integers(2700, 6300, len(X)), int(rng.choice([1, 2, 3, 5])), n_folds


BIRDS = np.array([[15.0, 214], [17, 202], [18, 219], [20, 210], [14, 207], [16, 224]])
MASSES = np.array([3300, 4900, 3700, 5600, 4000, 4450])

validated = Task(
    "penguins-validate",
    cross_validate,
    examples=[(BIRDS, MASSES, 1, 3), (BIRDS, MASSES, 2, 2), (BIRDS, MASSES, 3, 4)],
    inputs=colony,
    count=5,
    ties=error_per_penguin,
    uses=[scaled, regression, folds],
)


@validated.mistake(
    "folds not scaled",
    "The features go in unscaled, so the one with the largest numbers picks the neighbours.",
)
def unscaled(X: Array, mass: Array, k: int, n_folds: int) -> float:
    errors = []
    for fold in range(n_folds):
        fit, held = split_fold(len(X), n_folds, fold)
        X_fit, X_held = X[fit], X[held]
        predicted = predict_masses(X_fit, mass[fit], X_held, k)
        errors.append(np.mean(np.abs(predicted - mass[held])))
    return float(np.mean(errors))


@validated.mistake(
    "scaled before splitting",
    "Your ruler is made from all the rows, the held-out ones too. That is a leak: make a new one "
    "in each round, from the rows that you fit on.",
)
def scaled_once(X: Array, mass: Array, k: int, n_folds: int) -> float:
    errors = []
    for fold in range(n_folds):
        fit, held = split_fold(len(X), n_folds, fold)
        X_fit, X_held = standardise(X, X[fit]), standardise(X, X[held])
        predicted = predict_masses(X_fit, mass[fit], X_held, k)
        errors.append(np.mean(np.abs(predicted - mass[held])))
    return float(np.mean(errors))


@validated.mistake(
    "held-out fold scaled by itself",
    "The held-out rows get a ruler of their own. Both parts must be measured with the same one.",
)
def own_ruler(X: Array, mass: Array, k: int, n_folds: int) -> float:
    errors = []
    for fold in range(n_folds):
        fit, held = split_fold(len(X), n_folds, fold)
        X_fit, X_held = standardise(X[fit], X[fit]), standardise(X[held], X[held])
        predicted = predict_masses(X_fit, mass[fit], X_held, k)
        errors.append(np.mean(np.abs(predicted - mass[held])))
    return float(np.mean(errors))


@validated.mistake(
    "held-out fold not scaled",
    "Only the rows that you fit on are scaled, so the held-out ones seem far from everyone.",
)
def half_scaled(X: Array, mass: Array, k: int, n_folds: int) -> float:
    errors = []
    for fold in range(n_folds):
        fit, held = split_fold(len(X), n_folds, fold)
        X_fit, X_held = standardise(X[fit], X[fit]), X[held]
        predicted = predict_masses(X_fit, mass[fit], X_held, k)
        errors.append(np.mean(np.abs(predicted - mass[held])))
    return float(np.mean(errors))


@validated.mistake(
    "held-out rows among the neighbours",
    "All the rows can be neighbours, so each held-out penguin finds itself and its own mass.",
)
def finds_itself(X: Array, mass: Array, k: int, n_folds: int) -> float:
    errors = []
    for fold in range(n_folds):
        fit, held = split_fold(len(X), n_folds, fold)
        X_fit, X_held = standardise(X[fit], X), standardise(X[fit], X[held])
        predicted = predict_masses(X_fit, mass, X_held, k)
        errors.append(np.mean(np.abs(predicted - mass[held])))
    return float(np.mean(errors))


@validated.mistake(
    "masses of the wrong rows",
    "`predict_masses` gets some of the rows but all of the masses, so they no longer line up.",
)
def all_masses(X: Array, mass: Array, k: int, n_folds: int) -> float:
    errors = []
    for fold in range(n_folds):
        fit, held = split_fold(len(X), n_folds, fold)
        X_fit, X_held = standardise(X[fit], X[fit]), standardise(X[fit], X[held])
        predicted = predict_masses(X_fit, mass, X_held, k)
        errors.append(np.mean(np.abs(predicted - mass[held])))
    return float(np.mean(errors))


@validated.mistake(
    "errors cancel",
    "Guesses that are too high cancel those that are too low. Drop the signs before you average.",
)
def signed(X: Array, mass: Array, k: int, n_folds: int) -> float:
    errors = []
    for fold in range(n_folds):
        fit, held = split_fold(len(X), n_folds, fold)
        X_fit, X_held = standardise(X[fit], X[fit]), standardise(X[fit], X[held])
        predicted = predict_masses(X_fit, mass[fit], X_held, k)
        errors.append(np.mean(predicted - mass[held]))
    return float(np.mean(errors))


@validated.mistake(
    "sign dropped after averaging",
    "You drop the sign after averaging, when the errors have already cancelled. Do it before.",
)
def late_abs(X: Array, mass: Array, k: int, n_folds: int) -> float:
    errors = []
    for fold in range(n_folds):
        fit, held = split_fold(len(X), n_folds, fold)
        X_fit, X_held = standardise(X[fit], X[fit]), standardise(X[fit], X[held])
        predicted = predict_masses(X_fit, mass[fit], X_held, k)
        errors.append(np.abs(np.mean(predicted - mass[held])))
    return float(np.mean(errors))


@validated.mistake(
    "errors squared",
    "That is the mean squared error, in grams squared. We want plain grams.",
)
def squared(X: Array, mass: Array, k: int, n_folds: int) -> float:
    errors = []
    for fold in range(n_folds):
        fit, held = split_fold(len(X), n_folds, fold)
        X_fit, X_held = standardise(X[fit], X[fit]), standardise(X[fit], X[held])
        predicted = predict_masses(X_fit, mass[fit], X_held, k)
        errors.append(np.mean((predicted - mass[held]) ** 2))
    return float(np.mean(errors))


@validated.mistake(
    "errors added within a fold",
    "You add up the errors of a fold's penguins. We want the error of a typical one.",
)
def fold_total(X: Array, mass: Array, k: int, n_folds: int) -> float:
    errors = []
    for fold in range(n_folds):
        fit, held = split_fold(len(X), n_folds, fold)
        X_fit, X_held = standardise(X[fit], X[fit]), standardise(X[fit], X[held])
        predicted = predict_masses(X_fit, mass[fit], X_held, k)
        errors.append(np.sum(np.abs(predicted - mass[held])))
    return float(np.mean(errors))


@validated.mistake(
    "first fold only",
    "Only the first fold is scored. Is your `return` inside the loop?",
)
def first_fold(X: Array, mass: Array, k: int, n_folds: int) -> float:
    errors = []
    for fold in range(n_folds):
        fit, held = split_fold(len(X), n_folds, fold)
        X_fit, X_held = standardise(X[fit], X[fit]), standardise(X[fit], X[held])
        predicted = predict_masses(X_fit, mass[fit], X_held, k)
        errors.append(np.mean(np.abs(predicted - mass[held])))
    return errors[0]


@validated.mistake(
    "last fold only",
    "Only the last fold counts. Collect every fold's error, and combine them after the loop.",
)
def last_fold(X: Array, mass: Array, k: int, n_folds: int) -> float:
    errors = []
    for fold in range(n_folds):
        fit, held = split_fold(len(X), n_folds, fold)
        X_fit, X_held = standardise(X[fit], X[fit]), standardise(X[fit], X[held])
        predicted = predict_masses(X_fit, mass[fit], X_held, k)
        errors.append(np.mean(np.abs(predicted - mass[held])))
    return errors[-1]


@validated.also_right
def penguin_by_penguin(X: Array, mass: Array, k: int, n_folds: int) -> float:
    predicted = np.zeros(len(X))
    for fold in range(n_folds):
        held = np.arange(len(X)) % n_folds == fold
        Z = standardise(X[~held], X)
        predicted[held] = predict_masses(Z[~held], mass[~held], Z[held], k)
    return np.abs(mass - predicted).mean()


@validated.also_right
def without_helpers(X: Array, mass: Array, k: int, n_folds: int) -> float:
    total = 0.0
    for i, x in enumerate(X):
        others = [j for j in range(len(X)) if (j - i) % n_folds]
        apart = np.linalg.norm((X[others] - x) / X[others].std(axis=0), axis=1)
        total += abs(mass[others][apart.argsort()[:k]].mean() - mass[i])
    return total / len(X)
