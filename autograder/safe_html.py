"""What a student wrote, as HTML that runs no script and loads nothing."""

import base64
import functools
import html
import mimetypes
import re
from collections.abc import Mapping
from typing import Any
from urllib.parse import unquote

import mistune
import nh3
from latex2mathml.converter import convert

LONGEST_MARKDOWN = 30_000  # beyond this it is shown as plain text: parsing is not linear
MOST_TAGS = 10_000  # likewise
MOST_IMAGE_BYTES = 5_000_000  # in one piece of text, however often it names an image
LONGEST_FORMULA = 2_000
MATHML = """math mfrac mi mmultiscripts mn mo mover mpadded mphantom mroot mrow mspace msqrt mstyle
    msub msubsup msup mtable mtd mtext mtr munder munderover"""
_MATH_ATTRIBUTES = {"display", "displaystyle", "mathvariant", "stretchy", "accent", "columnalign"}
_EMBEDDED_IMAGE = re.compile(r"data:image/(png|jpeg|gif|webp|svg\+xml);base64,[\w+/=\s]*")


def clean(markup: str, images: Mapping[str, bytes] | None = None) -> str:
    """`images` are the files that it may show, by the address under which it names them."""
    if markup.count("<") > MOST_TAGS:
        return as_text(markup)
    room = MOST_IMAGE_BYTES

    def keep_local(tag: str, attribute: str, value: str) -> str | None:
        nonlocal room
        if (tag, attribute) == ("img", "src"):
            if images and (name := unquote(value).removeprefix("./")) in images:
                if (room := room - len(images[name])) < 0:
                    return None
                value = image_address(mimetypes.guess_type(name)[0] or "image/png", images[name])
            return value if _EMBEDDED_IMAGE.fullmatch(value) else None
        return value if attribute != "href" or value.startswith(("https://", "http://")) else None

    return nh3.clean(
        markup,
        tags=nh3.ALLOWED_TAGS - {"area", "map"} | set(MATHML.split()),
        attributes=nh3.ALLOWED_ATTRIBUTES | dict.fromkeys(MATHML.split(), _MATH_ATTRIBUTES),
        attribute_filter=keep_local,
        url_schemes={"http", "https", "data"},
    )


def from_markdown(text: str, images: Mapping[str, bytes] | None = None) -> str:
    """Formulas become MathML, which browsers draw by themselves."""
    if len(text) <= LONGEST_MARKDOWN:
        try:
            return clean(str(_markdown()(text)), images)
        except RecursionError:
            pass
    return as_text(text)


def as_text(text: str) -> str:
    return f"<pre>{html.escape(text)}</pre>"


def image_address(media_type: str, content: bytes) -> str:
    """Even an SVG is inert when it is the source of an <img>."""
    return f"data:{media_type};base64,{base64.b64encode(content).decode()}"


@functools.cache
def _markdown() -> mistune.Markdown:
    renderer = mistune.HTMLRenderer(escape=False, allow_harmful_protocols=True)  # `clean` follows
    markdown = mistune.create_markdown(renderer=renderer, plugins=["table", "strikethrough"])
    markdown.inline.register("formula", _FORMULA, _parse_formula, before="escape")
    renderer.register("formula", _render_formula)
    return markdown


# Jupyter's three forms. mistune's own plugin reads `$$` only on lines of its own.
_FORMULA = (
    rf"\$\$[^$]{{1,{LONGEST_FORMULA}}}\$\$|\$[^$\n]{{1,{LONGEST_FORMULA}}}\$"
    rf"|\\begin\{{[a-z*]+\}}[^$]{{1,{LONGEST_FORMULA}}}\\end\{{[a-z*]+\}}"
)


def _parse_formula(_parser: Any, match: re.Match[str], state: Any) -> int:
    state.append_token({"type": "formula", "raw": match[0]})
    return match.end()


def _render_formula(_renderer: Any, latex: str) -> str:
    is_inline = latex.startswith("$") and not latex.startswith("$$")
    try:
        if "command" not in latex and "\\def" not in latex:  # macros can expand without end
            return convert(latex.strip("$"), display="inline" if is_inline else "block")
    except Exception:  # the converter has a dozen errors, and no base class for them
        pass
    return f"<code>{html.escape(latex)}</code>"
