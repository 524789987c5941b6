"""Self-contained HTML pages. Everything is escaped unless a filter here has made it safe."""

import functools
from pathlib import Path
from typing import Any
from urllib.parse import quote

import jinja2
from markupsafe import Markup
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

from autograder.model.results import Answer, Status
from autograder.support import safe_html
from autograder.support.pictures import as_address
from autograder.support.terminal import plural

_FORMATTER = HtmlFormatter(cssclass="code", style="xcode")
_LEXER = PythonLexer()


def write_page(path: Path, template: str, **values: Any) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    page = _templates().get_template(template).render(**values)
    path.write_text(page, encoding="utf-8", errors="replace")


@functools.lru_cache(maxsize=2048)
def _markdown(text: str) -> Markup:
    return Markup(safe_html.from_markdown(text))


@functools.lru_cache(maxsize=2048)
def _code(source: str) -> Markup:
    return Markup(highlight(source, _LEXER, _FORMATTER))


def _answer(answer: Answer, pictures: Path | None = None) -> Markup:
    """`pictures` is the folder that holds the student's, by digest."""
    if answer.type == "code":
        return _code(answer.source)
    paths = {address: pictures / digest for address, digest in answer.digests.items() if pictures}
    found = {address: path.read_bytes() for address, path in paths.items() if path.is_file()}
    if answer.type == "file":
        shown = safe_html.from_markdown(f"![]({quote(answer.source)})", found) if found else ""
        return Markup("<p>The file <code>{}</code></p>{}").format(answer.source, Markup(shown))
    markup = (
        Markup(safe_html.from_markdown(answer.source, found)) if found else _markdown(answer.source)
    )
    return Markup("<blockquote>{}</blockquote>").format(markup)


def _figure(digest: str, pictures: Path) -> Markup:
    if not (path := pictures / digest).is_file():
        return Markup()
    return Markup('<p><img alt="Your figure" src="{}"></p>').format(
        as_address("figure.png", path.read_bytes())
    )


def _hint(text: str) -> Markup:
    """As in the visible checks, only `backticks` are markup."""
    parts = enumerate(text.split("`"))
    return Markup("").join(Markup("<code>{}</code>").format(p) if i % 2 else p for i, p in parts)


@functools.cache
def _templates() -> jinja2.Environment:
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("autograder.hand_back", "pages"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    templates.filters |= {"markdown": _markdown, "answer": _answer, "hint": _hint, "plural": plural}
    templates.filters["figure"] = _figure
    templates.filters["points"] = lambda number: f"{round(number, 2):g}"
    code_style = Markup("\n".join(_FORMATTER.get_token_style_defs(".code")))
    templates.globals |= {"code_style": code_style, "Status": Status}
    return templates
