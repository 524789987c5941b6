"""What a student wrote, as HTML that runs no script and loads nothing."""

import functools
import html
import re
import string
from collections.abc import Mapping
from typing import Any

import mistune
import nh3
from latex2mathml.converter import convert

from autograder.support import pictures

LONGEST_MARKDOWN = 30_000  # beyond this it is shown as plain text: parsing is not linear
MOST_TAGS = 10_000  # likewise
MOST_IMAGE_BYTES = 25_000_000  # in one piece of text, however often it names an image
LONGEST_FORMULA = 2_000
MATHML = """math mfrac mi mmultiscripts mn mo mover mpadded mphantom mroot mrow mspace msqrt mstyle
    msub msubsup msup mtable mtd mtext mtr munder munderover"""
_MATH_ATTRIBUTES = {
    "alttext",
    "display",
    "displaystyle",
    "mathvariant",
    "stretchy",
    "accent",
    "columnalign",
}
_TAGS = nh3.ALLOWED_TAGS - {"area", "map"} | set(MATHML.split()) | {"font"}
_NEVER_CLOSED = {"br", "hr", "img", "li", "td", "th", "tr", "col", "wbr", "mspace"}
# A whole tag whose attributes have values, or else a lone `<`.
_ANGLE = re.compile(
    r"""</?(\w+)(?:\s+(?:open|[\w:-]+\s*=\s*(?:"[^"]*"|'[^']*'|[^\s"'<>]+)))*\s*/?>|<"""
)


def clean(markup: str, images: Mapping[str, bytes] | None = None) -> str:
    """`images` are the files that it may show, by the address under which it names them."""
    if markup.count("<") > MOST_TAGS:
        return as_text(markup)
    room = MOST_IMAGE_BYTES

    def keep_local(tag: str, attribute: str, value: str) -> str | None:
        nonlocal room
        if (tag, attribute) == ("img", "src"):
            if pictures.EMBEDDED.fullmatch(value):
                return value
            if not images or (name := pictures.find(value, images)) is None:
                return _notice("This picture was not handed in.")
            if (room := room - len(images[name])) < 0:
                return _notice("This picture is too large to show here.")
            return pictures.as_address(name, images[name])
        return value if attribute != "href" or value.startswith(("https://", "http://")) else None

    return nh3.clean(
        markup,
        tags=_TAGS,
        attributes=nh3.ALLOWED_ATTRIBUTES | dict.fromkeys(MATHML.split(), _MATH_ATTRIBUTES),
        attribute_filter=keep_local,
        url_schemes={"http", "https", "data", "attachment", "file", *string.ascii_lowercase},
    )


def from_markdown(text: str, images: Mapping[str, bytes] | None = None) -> str:
    """Formulas become MathML, which browsers draw by themselves."""
    if len(text) <= LONGEST_MARKDOWN:
        try:
            markdown: Any = _markdown()
            markdown.renderer.closed = set(re.findall(r"</(\w+)\s*>", text.lower()))
            return clean(markdown(text), images)
        except RecursionError:
            pass
    return as_text(text)


def as_text(text: str) -> str:
    return f"<pre>{html.escape(text)}</pre>"


def _notice(text: str) -> str:
    drawing = (
        '<svg xmlns="http://www.w3.org/2000/svg" width="300" height="24">'
        f'<text y="17" font-family="sans-serif" font-size="14" fill="#a33">[{text}]</text></svg>'
    )
    return pictures.as_address("notice.svg", drawing.encode())


class _Renderer(mistune.HTMLRenderer):
    """Takes for HTML only what is meant as such: `k<n and n>5` and `<your answer>` are text."""

    closed: set[str]  # the tags that the text closes somewhere

    def inline_html(self, html: str) -> str:
        return _ANGLE.sub(self._tag_or_text, html)

    def block_html(self, html: str) -> str:
        markup = self.inline_html(html)
        return f"{markup}\n" if markup.lstrip().startswith("<") else f"<p>{markup}</p>\n"

    def _tag_or_text(self, found: re.Match[str]) -> str:
        name = (found[1] or "").lower()
        is_tag = name in _TAGS and (name in self.closed or name in _NEVER_CLOSED)
        return found[0] if is_tag else html.escape(found[0], quote=False)


@functools.cache
def _markdown() -> mistune.Markdown:
    renderer = _Renderer(escape=False, allow_harmful_protocols=True)  # `clean` follows
    markdown = mistune.create_markdown(renderer=renderer, plugins=["table", "strikethrough"])
    markdown.inline.register("formula", _FORMULA, _parse_formula, before="escape")
    renderer.register("formula", _render_formula)
    return markdown


# Jupyter's three forms. mistune's own plugin reads `$$` only on lines of its own.
_FORMULA = (
    rf"\$\$[^$]{{1,{LONGEST_FORMULA}}}\$\$"
    # Not prices: `$5 or $10`, `5$ or 10$`, `$5, in US $`.
    rf"|(?<!\d)\$(?!\d[^$\n\\^_=]{{0,{LONGEST_FORMULA}}} [A-Za-z]{{2}})"
    rf"[^$\n]{{1,{LONGEST_FORMULA}}}\$(?!\d)"
    rf"|\\begin\{{[a-z*]+\}}[^$]{{1,{LONGEST_FORMULA}}}\\end\{{[a-z*]+\}}"
)


def _parse_formula(_parser: Any, match: re.Match[str], state: Any) -> int:
    state.append_token({"type": "formula", "raw": match[0]})
    return match.end()


def _render_formula(_renderer: Any, latex: str) -> str:
    is_inline = latex.startswith("$") and not latex.startswith("$$")
    try:
        if "command" not in latex and "\\def" not in latex:  # macros can expand without end
            markup = convert(latex.strip("$"), display="inline" if is_inline else "block")
            return markup.replace("<math ", f'<math alttext="{html.escape(latex)}" ', 1)
    except Exception:  # the converter has a dozen errors, and no base class for them
        pass
    return f"<code>{html.escape(latex)}</code>"
