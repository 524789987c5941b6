"""Each measured number in a lesson's prose: its cell and words, and the output that shows it."""

QUOTES = {
    "1-bats": [
        ("b-text", "learn from 1,130 bats", "arrays-table", "(1130, 2)"),
        (
            "c-why-text",
            "looks perfect on the training bats",
            "c-slider",
            "k = 1: training accuracy 1.000",
        ),
        ("own-text", "about 89%", "e-library", "k = 25: 0.888"),
        (
            "own-text",
            "about 89%",
            "c-slider",
            "test accuracy 0.888",
        ),
    ],
    "2-deer-regression": [
        ("f-trust", "by about 8 percentage", "f-far", "At 1.5 km: 30%, give or take 8"),
        ("f-trust", "168% at 7 km", "f-far", "At 7.0 km: 168%"),
        ("g-why-text", "from 8.0 to 2.9", "f-error", "typical error: 8.0"),
        (
            "g-why-text",
            "from 8.0 to 2.9",
            "g-result",
            "error 8.0. With fence and dog: typical error 2.9",
        ),
        ("g-why-text", "approx -13", "g-result", "f (fence): -13.0"),
    ],
    "3-deer-kmeans": [
        ("title", "measured 120 deer", "a-load", "(120, 2)"),
        ("f-units-text", "about 21 lb", "a-scale", "[83.   3.9]"),
        (
            "f-why-text",
            "the ringed deer",
            "f-units",
            "as 1 lb. Ringed deer, whose cluster differs from the scaled result: 5",
        ),
        ("f-why-text", "the ringed deer", "f-units", ">2 deer<"),
        ("d-starts-text", "twelve random starts", "d-starts", "Start 12,"),
    ],
    "4-iris": [
        ("title", "100% accurate", "a-fit", "1.0"),
        (
            "c-why-text",
            "Among 20 test points, a single one is worth 0.05",
            "a-split",
            "test set: (20, 2)",
        ),
        ("iris-why", "With k = 1 it is 1.0", "c-slider", "k = 1: training accuracy 1.000"),
        (
            "d-slider-text",
            "test flowers say 0.92",
            "d-slider",
            "k = 5: training accuracy 1.000, test accuracy 0.920",
        ),
        ("d-slider-text", "only 33 or 34", "d-split", "[34 33 33]"),
        ("c-text", "No disagreements", "b-verdict", "scikit-learn: 0"),
        ("e-text", "The predictions agree", "d-verdict", "different prediction: 0"),
        ("f-text", "Only three of the 20", "e-result", "test point 19"),
        ("f-why-text", "was 1.00 at", "f-symptom", "k = 1: 1.00"),
    ],
    "5-penguins": [
        ("a-split-text", "Losing 2 of 344", "a-result", "344 penguins before, 342 after"),
        ("b-units-text", "One in four is wrong", "b-raw", "0.74"),
        ("c-text", "From 0.74 to 0.98", "b-library", "0.98"),
        (
            "d-text",
            "0.77 and depth alone 0.74, but their ratio scores 0.95",
            "c-result",
            "length alone  0.77\ndepth alone   0.74\nshape alone   0.95\nall five      0.98",
        ),
        (
            "d-confusion-task",
            "8 were called Adélie, 7 Chinstrap and 3 Gentoo",
            "d-plot",
            "Chinstrap: [8 7 3]",
        ),
        ("d-recall-task", "0.39$, far below the accuracy of 0.74", "d-result", "[0.74 0.39 0.87]"),
        (
            "d-recall-task",
            "of the 20 penguins *called*",
            "d-plot",
            "[37 11  2]; true Chinstrap: [8 7 3]; true Gentoo: [ 4  2 40]",
        ),
        ("d-balanced-task", "*still* above 0.8", "d-slider", "0.83, with 0 of 18"),
        (
            "penguins-report",
            "about 260 g on average, against 710 g",
            "g-test",
            "error 262 g, against 710 g",
        ),
    ],
}
# Decimals of worked examples, settings and targets, which no output has to match.
NOT_MEASURED = {"0.75", "0.01", "0.05", "0.25", "0.45", "0.85", "5.01", "9.33", "2.67"}
