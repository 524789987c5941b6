"""Sliders over the herd's clusters, as scikit-learn finds them."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from course.drawing.explorer import Explorer, Frame, Slider
from course.drawing.figures import COLOURS, INK, MARKERS, new_figure
from course.drawing.marks import Label, Line, Mark, Points, Regions
from course.kmeans import herd

if TYPE_CHECKING:
    from matplotlib.figure import Figure
    from sklearn.cluster import KMeans

FIRST_CENTROIDS = [52, 119, 118]  # rows of the herd: a poor start that still ends well
FOLLOWED = 62  # the row of a deer that changes cluster on the way
STARTS = 12
RING_POUNDS = 5  # the radius of a ring, in the picture that has pounds
POUNDS_PER_POINT = [1, 2, 3, 5, 7, 10, 15, 21, 30, 50, 100]
INERTIA_LABEL = "inertia (standard deviations²)"


def centroids_by_round(X: np.ndarray, start: np.ndarray) -> list[np.ndarray]:
    """The start, then the centroids after each round. The last two are equal."""
    from sklearn.cluster import KMeans

    path = [start]
    while len(path) < 2 or not np.allclose(path[-2], path[-1]):
        path.append(KMeans(len(start), init=path[-1], n_init=1, max_iter=1).fit(X).cluster_centers_)
    return path


def explore_rounds() -> Explorer:
    from sklearn.metrics import pairwise_distances_argmin

    Z = herd.scaled(herd.load())
    path = centroids_by_round(Z, Z[FIRST_CENTROIDS])
    labels = [pairwise_distances_argmin(Z, centroids) for centroids in path]
    ring = _rings(Z[[FOLLOWED]])

    def background() -> Figure:
        figure, (panel,) = new_figure(6.6, height=4.9)
        herd.label_scaled(panel)
        return figure

    def assigning(number: int) -> Frame:
        centroids, now = path[number - 1], labels[number - 1]
        changed = np.count_nonzero(now != labels[number - 2]) if number > 1 else 0
        news = f"Deer that change cluster: {changed}" if number > 1 else "Each joins the nearest"
        marks = [*_deer(Z, now), ring, *_rulers(Z[FOLLOWED], centroids), *_cross_hairs(centroids)]
        return Frame(f"Round {number}, assign. {news}.", marks)

    def updating(number: int) -> Frame:
        news = "Nothing moves: finished!" if number == len(path) - 1 else "The centroids move."
        x, y = np.transpose(path[: number + 1])
        trails = Line(x, y, herd.GREY)
        marks = [*_deer(Z, labels[number - 1]), ring, trails, *_cross_hairs(path[number])]
        return Frame(f"Round {number}, update. {news}", marks)

    def frame(step: int) -> Frame:
        if step == 0:
            marks = [Points(Z[:, 0], Z[:, 1], herd.GREY, radius=3), ring, *_cross_hairs(path[0])]
            return Frame("Start. Three deer lend their places to the centroids.", marks)
        return (assigning if step % 2 else updating)((step + 1) // 2)

    alt = (
        "The herd, with three cross-hairs that move, round by round, to the middles of its clumps."
    )
    slider = Slider("step", range(2 * len(path) - 1))
    return Explorer(background, frame, alt, step=slider)


def runs_from_random_starts() -> list[KMeans]:
    from sklearn.cluster import KMeans
    from sklearn.utils import resample

    Z = herd.scaled(herd.load())
    starts = (resample(Z, n_samples=3, replace=False, random_state=n) for n in range(STARTS))
    return [KMeans(3, init=start, n_init=1, tol=0).fit(Z) for start in starts]


def explore_starts() -> Explorer:
    Z, runs = herd.scaled(herd.load()), runs_from_random_starts()

    def background() -> Figure:
        figure, (deer, scores) = new_figure(4.6, 3.6)
        herd.label_scaled(deer)
        numbers = range(1, STARTS + 1)
        scores.bar(numbers, [run.inertia_ for run in runs], color=herd.GREY, alpha=0.5)
        scores.set(xlabel="start", ylabel=INERTIA_LABEL, xticks=numbers, ymargin=0.1)
        return figure

    def frame(start: int) -> Frame:
        run = runs[start - 1]
        marks = [
            *_deer(Z, run.labels_),
            _rings(run.init),
            *_cross_hairs(run.cluster_centers_),
            Points(start, run.inertia_, INK, "D", panel=1),
        ]
        return Frame(f"Start {start}, from the ringed deer: inertia {run.inertia_:.1f}", marks)

    alt = "Left: the clusters that one start ends in. Right: the final inertia of every start."
    return Explorer(background, frame, alt, start=Slider("start", range(1, STARTS + 1)))


def explore_k() -> Explorer:
    Z = herd.scaled(herd.load())
    models = {k: herd.best_clusters(Z, k) for k in range(1, len(COLOURS) + 1)}

    def background() -> Figure:
        figure, (deer, elbow) = new_figure(4.6, 3.6)
        herd.label_scaled(deer)
        elbow.plot(list(models), [m.inertia_ for m in models.values()], ".-", color=herd.GREY)
        elbow.set(xlabel="k (number of clusters)", ylabel=INERTIA_LABEL, xticks=list(models))
        return figure

    def frame(k: int) -> Frame:
        model = models[k]
        saved = f", {models[k - 1].inertia_ - model.inertia_:.1f} less than before" if k > 1 else ""
        dot = Points(k, model.inertia_, INK, "D", panel=1)
        marks = [*_deer(Z, model.labels_), *_cross_hairs(model.cluster_centers_), dot]
        return Frame(f"k = {k}: inertia {model.inertia_:.1f}{saved}", marks)

    alt = "Left: the herd in k clusters. Right: inertia against k, steep until 3 and then flat."
    return Explorer(background, frame, alt, k=Slider("k", list(models)))


def explore_units() -> Explorer:
    X = herd.load()
    when_scaled = herd.best_clusters(herd.scaled(X), 3).labels_
    x, y = (np.linspace(low, high, 160) for low, high in herd.LIMITS)
    grid = np.stack(np.meshgrid(x, y), axis=-1)
    models = {pounds: herd.best_clusters(X * [1, pounds], 3) for pounds in POUNDS_PER_POINT}

    def background() -> Figure:
        figure, (panel,) = new_figure(6.6, height=4.2)
        herd.label_units(panel)
        return figure

    def frame(pounds: int) -> Frame:
        model = models[pounds]
        regions = model.predict((grid * [1, pounds]).reshape(-1, 2)).reshape(len(y), len(x))
        differs = model.labels_ != when_scaled
        marks = [
            Regions(x, y, regions),
            *_deer(X, model.labels_),
            *_counted_rings(X[differs]),
            Points(*herd.NEW_DEER, "white", "*", 7, edge=INK),
        ]
        news = f"Ringed deer, whose cluster differs from the scaled result: {differs.sum()}"
        return Frame(f"1 point counts as {pounds} lb. {news}", marks)

    alt = "The herd over its three clusters. Unscaled, the borders between them are nearly upright."
    slider = Slider("lb per point", POUNDS_PER_POINT)
    return Explorer(background, frame, alt, pounds=slider)


def _deer(X: np.ndarray, labels: np.ndarray) -> list[Mark]:
    x, y = X.T
    return [
        Points(x[labels == j], y[labels == j], COLOURS[j], MARKERS[j], 3) for j in np.unique(labels)
    ]


def _rings(X: np.ndarray) -> Mark:
    return Points(X[:, 0], X[:, 1], "none", radius=8, edge=INK)


def _counted_rings(X: np.ndarray) -> list[Mark]:
    """Deer with the same antlers and nearly the same mass share a ring, which says how many."""
    groups: list[list[np.ndarray]] = []
    for deer in sorted(X, key=lambda deer: (deer[1], deer[0])):
        if groups and np.allclose(deer, groups[-1][0], atol=[RING_POUNDS, 0]):
            groups[-1].append(deer)
        else:
            groups.append([deer])
    middles = np.reshape([np.mean(group, axis=0) for group in groups], (-1, 2))
    counts = zip(middles, map(len, groups), strict=True)
    return [_rings(middles), *(Label(x, y + 0.5, f"{n} deer") for (x, y), n in counts if n > 1)]


def _cross_hairs(centroids: np.ndarray) -> list[Mark]:
    arms = np.array([[(-1, 0), (1, 0)], [(0, -1), (0, 1)]]) * 0.19
    ends = (centroids[:, None, None] + arms).reshape(-1, 2, 2)
    hubs = [Points(x, y, COLOURS[j], MARKERS[j], 4.5, INK) for j, (x, y) in enumerate(centroids)]
    return [Line(ends[..., 0], ends[..., 1], INK), *hubs]


def _rulers(deer: np.ndarray, centroids: np.ndarray) -> list[Mark]:
    """A line from one deer to each centroid, with its length. The shortest is solid."""
    from sklearn.metrics import pairwise_distances

    (lengths,) = pairwise_distances([deer], centroids)
    lines: list[Mark] = []
    labels: list[Mark] = []
    for centroid, length in zip(centroids, lengths, strict=True):
        x, y = np.transpose([deer, centroid])
        lines.append(Line(x, y, INK, 1.5, dotted=length > min(lengths)))
        labels.append(Label(x.mean(), y.mean(), f"{length:.2f}"))
    return lines + labels
