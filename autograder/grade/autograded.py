"""A submission's folder in autograded/, safe to open in Formgrader."""

import base64
import binascii
import contextlib
import html
import mimetypes
import re
import shutil
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from autograder import safe_html
from autograder.cells import Cell, Notebook, notebook_json
from autograder.grade.plan import Sheet
from autograder.run.student.outputs import CUT
from autograder.score.notebook import Ran

RENDERED_TEXT = 10_000_000  # characters, images included; later Markdown is shown as it was typed
NEEDS_CLEANING = re.compile(r"[<\[$\\`{]")
# Formgrader serves a submission's files from its own address, where a page could act as the marker.
ACTIVE_FILE = re.compile(r"html|xml|script|svg|multipart|rfc822")


def render(
    sheet: Sheet, cells: list[Cell], ran: dict[int, Ran], files: dict[str, bytes], room: int
) -> str:
    """`room` is how many characters of output the notebook may hold."""
    outputs: dict[int, list[Any]] = {}
    for position, result in ran.items():
        outputs[position] = []
        bundles = result.reply.get("outputs")
        for bundle in bundles if isinstance(bundles, list) and room >= 0 else []:
            if isinstance(bundle, dict) and room >= 0:
                texts = {kind: text for kind, text in bundle.items() if isinstance(text, str)}
                room -= 100 + sum(map(len, texts.values()))
                outputs[position].append(_output(texts if room >= 0 else {"stderr": CUT}))
        outputs[position] += [_error(result)] if result.failed else []
    shown, room = [], RENDERED_TEXT
    for cell in cells:
        shown.append(_for_marker(cell, sheet, files, rendered=room > 0))
        room -= len(shown[-1].source)
    return notebook_json(Notebook(shown, sheet.master.metadata), outputs)


def write(target: Path, files: dict[str, bytes | Path]) -> None:
    unfinished = target.with_name(f".{target.name}.new")
    remove(unfinished)
    place(unfinished, {name: file for name, file in files.items() if not _is_active(name, file)})
    remove(target)
    unfinished.rename(target)


def place(folder: Path, files: dict[str, bytes | Path]) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, Path):
            shutil.copy(content, folder / name)
        else:
            (folder / name).write_bytes(content)


def remove(target: Path) -> None:
    with contextlib.suppress(FileNotFoundError):
        shutil.rmtree(target)


def _is_active(name: str, content: bytes | Path) -> bool:
    is_students = isinstance(content, bytes)
    return is_students and bool(ACTIVE_FILE.search(mimetypes.guess_type(name)[0] or ""))


def _for_marker(cell: Cell, sheet: Sheet, files: dict[str, bytes], rendered: bool) -> Cell:
    if cell.origin is not None and not cell.is_answer:
        return sheet.master.cells[cell.origin] if cell.is_locked else cell
    if cell.type == "code":
        return cell
    images = dict(files)
    for name, bundle in cell.attachments.items():
        with contextlib.suppress(binascii.Error, ValueError, TypeError, AttributeError):
            images[f"attachment:{name}"] = base64.b64decode("".join(*bundle.values()))
    if NEEDS_CLEANING.search(cell.source):
        render = partial(safe_html.from_markdown, images=images) if rendered else safe_html.as_text
        cell = replace(cell, source=_inert(render(cell.source)))
    return replace(cell, type="markdown", attachments={})


def _inert(markup: str) -> str:
    """On one line, Markdown passes it through untouched; the class keeps MathJax out."""
    one_line = re.sub(r"\r\n?|\n", "&#10;", markup)
    return f'<div class="tex2jax_ignore mathjax_ignore">{one_line}</div>'


def _output(bundle: dict[str, str]) -> dict[str, Any]:
    for stream in ("stdout", "stderr"):
        if stream in bundle:
            return {"output_type": "stream", "name": stream, "text": bundle[stream]}
    data = {"text/plain": bundle.get("text/plain", "")}
    for kind in ("image/png", "image/jpeg"):
        if re.fullmatch(r"[A-Za-z0-9+/=\s]+", bundle.get(kind, "")):
            data[kind] = bundle[kind]
    if svg := bundle.get("image/svg+xml"):
        address = safe_html.image_address("image/svg+xml", svg.encode(errors="replace"))
        data["text/html"] = f'<img alt="{html.escape(data["text/plain"])}" src="{address}">'
    elif "text/html" in bundle:
        data["text/html"] = _inert(safe_html.clean(bundle["text/html"]))
    elif text := bundle.get("text/markdown") or bundle.get("text/latex"):
        data["text/html"] = _inert(safe_html.from_markdown(text))
    return {"output_type": "display_data", "data": data, "metadata": {}}


def _error(ran: Ran) -> dict[str, Any]:
    error = ran.reply.get("error")
    error = error if isinstance(error, dict) else {}
    feedback = ran.reply.get("feedback", {})
    name = str(error.get("type", "Wrong answer"))[:80]
    message = str(error.get("message", ""))[:500]
    if ran.reply.get("stopped"):
        name, message = "Stopped", ran.reply["stopped"]
    lines = [f"line {ran.error.line}: {ran.error.code}"] if ran.error and ran.error.line else []
    lines += [f"{name}: {message or feedback.get('mistake', '')}", str(feedback.get("hint", ""))]
    return {"output_type": "error", "ename": name, "evalue": message, "traceback": lines}
