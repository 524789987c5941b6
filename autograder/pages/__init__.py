"""Self-contained HTML pages. Everything is escaped unless a filter here has made it safe."""

import functools
from pathlib import Path
from typing import Any

import jinja2
from markupsafe import Markup
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

from autograder import safe_html
from autograder.results import Answer, Status
from autograder.wording import plural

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
def _answer(answer: Answer) -> Markup:
    if answer.type == "code":
        return Markup(highlight(answer.source, _LEXER, _FORMATTER))
    return Markup("<blockquote>{}</blockquote>").format(_markdown(answer.source))


def _hint(text: str) -> Markup:
    """As in the visible checks, only `backticks` are markup."""
    parts = enumerate(text.split("`"))
    return Markup("").join(Markup("<code>{}</code>").format(p) if i % 2 else p for i, p in parts)


@functools.cache
def _templates() -> jinja2.Environment:
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("autograder", "pages"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    templates.filters |= {"markdown": _markdown, "answer": _answer, "hint": _hint, "plural": plural}
    templates.filters["points"] = lambda number: f"{round(number, 2):g}"
    code_style = Markup("\n".join(_FORMATTER.get_token_style_defs(".code")))
    templates.globals |= {"code_style": code_style, "Status": Status}
    return templates
