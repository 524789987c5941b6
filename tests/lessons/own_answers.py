"""An answer to each lesson's "On your own" task."""

OWN = {
    "1-bats": """
def name_bats(X_train, y_train, X_new):
    mean, spread = X_train.mean(axis=0), X_train.std(axis=0)
    known = (X_train - mean) / spread
    return [predict_species(known, y_train, x, 5) for x in (X_new - mean) / spread]
""",
    "2-deer-regression": """
import matplotlib.pyplot as plt
my_figure = plt.figure()
plt.axhline(0)
plt.scatter(x_test, np.polyval(best, x_test) - y_test)
plt.xlabel("distance (km)")
plt.ylabel("error (percentage points)");
""",
    "3-deer-kmeans": """
def smart_start(X, k, seed):
    rows = [X[np.random.default_rng(seed).integers(len(X))]]
    while len(rows) < k:
        nearest = np.min([np.linalg.norm(X - row, axis=1) for row in rows], axis=0)
        rows.append(X[np.argmax(nearest)])
    return rows
""",
    "4-iris": """
def my_vote(labels, distances):
    return np.argmax(np.bincount(labels, weights=1 / (distances + 0.01)**2))
""",
    "5-penguins": """
my_model = make_pipeline(StandardScaler(), KNeighborsClassifier(1))
""",
}
