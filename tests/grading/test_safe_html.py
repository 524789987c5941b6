from bs4 import BeautifulSoup
from hypothesis import given, settings
from hypothesis import strategies as st

from autograder.support.safe_html import clean, from_markdown

PIECES = [
    *[
        "<script>",
        "</script>",
        "<svg>",
        "<math>",
        "<mtext>",
        "<style>",
        "<!--",
        "-->",
        "<table>",
        "```",
        "$",
        "$$",
        "[",
        "]",
        "(",
        ")",
        "!",
        '"',
        "'",
    ],
    *["<img src=", "<a href=", " onerror=x ", " style=x ", ">", "\n", "\n\n", "//remote.invalid/x"],
    *["javascript:x", "http://remote.invalid/x", "data:text/html,x", r"\href{javascript:x}{y}"],
]


@settings(derandomize=True, max_examples=300, deadline=None, database=None)
@given(st.lists(st.sampled_from(PIECES), max_size=14).map("".join))
def test_nothing_runs_or_loads(text):
    for markup in (clean(text), from_markdown(text)):
        for tag in BeautifulSoup(f"<div>{markup}</div>", "html.parser").find_all():
            assert tag.name not in ("script", "style", "svg")
            assert not {"onerror", "style"} & tag.attrs.keys()
            assert tag.get("src", "data:image/").startswith("data:image/")
            assert tag.get("href", "http").startswith("http")


def test_formulas_and_the_students_own_images_are_kept():
    markup = from_markdown("$a_1 * b_2$ and $$\\frac12$$ ![](my%20plot.png)", {"my plot.png": b"x"})
    assert markup.count("<math") == 2 and 'src="data:image/png;base64,eA=="' in markup


def test_a_broken_formula_and_endless_nesting_stay_text():
    assert "<code>$x^$</code>" in from_markdown("$x^$")
    assert clean("<div>" * 20_000).startswith("<pre>&lt;div")


def test_one_image_cannot_be_repeated_into_gigabytes():
    assert len(from_markdown("![](a.png)" * 1000, {"a.png": bytes(10**6)})) < 35 * 10**6
