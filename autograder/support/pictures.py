"""The pictures of a piece of Markdown: pasted into it, attached to it, or in a file beside it."""

import base64
import contextlib
import hashlib
import mimetypes
import posixpath
import re
from collections.abc import Mapping
from typing import Any
from urllib.parse import quote, unquote

EMBEDDED = re.compile(r"data:image/(png|jpe?g|gif|webp|bmp|svg)(?:\+xml)?;base64,([\w+/=\s]*)")
SUFFIXES = (".png", ".jpg", ".jpeg", ".gif", ".webp", ".bmp", ".svg")


def is_picture(name: str) -> bool:
    return name.lower().endswith(SUFFIXES)


def gather(
    text: str, attachments: Mapping[str, Any], files: Mapping[str, bytes]
) -> tuple[str, dict[str, bytes]]:
    """The text with a short address for each picture, and the pictures by their addresses."""
    found = {}

    def take_out(embedded: re.Match[str]) -> str:
        content = decoded(embedded[2])
        address = f"attachment:{hashlib.sha256(content).hexdigest()[:16]}.{embedded[1]}"
        found[address] = content
        return address

    text = EMBEDDED.sub(take_out, text)
    readable = unquote(text).casefold()
    for name, bundle in attachments.items():
        for content in bundle.values():
            found[f"attachment:{name}"] = decoded("".join(content))
        if f"attachment:{name}".casefold() not in readable:
            text += f"\n\n![](attachment:{quote(name)})"
    named = (n for n in files if is_picture(n) and posixpath.basename(n).casefold() in readable)
    return text, found | {name: files[name] for name in named}


def find(address: str, pictures: Mapping[str, bytes]) -> str | None:
    """Uploads lose folders, and Windows ignores letter case."""
    path = posixpath.normpath(unquote(address).replace("\\", "/"))
    if path in pictures:
        return path
    last = posixpath.basename(path).casefold()
    return next((n for n in pictures if posixpath.basename(n).casefold() == last), None)


def as_address(name: str, content: bytes) -> str:
    """Even an SVG is inert when it is the source of an <img>."""
    media_type = mimetypes.guess_type(name)[0] if is_picture(name) else None
    return f"data:{media_type or 'image/png'};base64,{base64.b64encode(content).decode()}"


def decoded(text: str) -> bytes:
    with contextlib.suppress(ValueError):
        return base64.b64decode(text + "==")
    return b""
