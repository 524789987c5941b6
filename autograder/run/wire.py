"""Values between the student's process and the referee: JSON lines, never pickle.

Data arrives as exactly the built-in and NumPy types, whatever subclass it was. Anything else
stays at home, and travels as a reference.
"""

import base64
import builtins
import json
from collections.abc import Callable
from typing import IO, Any

import numpy as np

Message = dict[str, Any]
LONGEST_MESSAGE = 32 * 2**20
_ARRAY_KINDS = "biufcUS"
_COLLECTIONS: dict[str, Any] = {"tuple": tuple, "set": set, "frozenset": frozenset}


class Garbled(Exception):
    """The other side has gone, or sent something that is no message."""


def send(stream: IO[bytes], message: Message, refer: Callable[[Any], Any]) -> None:
    stream.write(json.dumps(_encode(message, refer)).encode() + b"\n")
    stream.flush()


def receive(stream: IO[bytes], resolve: Callable[[Any], Any]) -> Message:
    try:
        line = stream.readline(LONGEST_MESSAGE)
        message = json.loads(line, object_hook=lambda entry: _decode(entry, resolve))
    except (OSError, ValueError, TypeError, LookupError, RecursionError, OverflowError) as error:
        raise Garbled from error
    if not isinstance(message, dict):
        raise Garbled
    return message


def as_exception(described: Any) -> Exception:
    """The other side's error under its built-in type, so that it can be expected and caught."""
    kind: Any = getattr(builtins, str(described["type"]), None)
    if not (isinstance(kind, type) and issubclass(kind, Exception)) or "Group" in kind.__name__:
        kind = RuntimeError
    error = kind.__new__(kind)
    error.args, error.described = (described["message"],), described
    return error


def _encode(value: Any, refer: Callable[[Any], Any]) -> Any:
    if value is None or type(value) in (bool, int, float, str):
        return value
    if isinstance(value, list):
        return [_encode(item, refer) for item in value]
    if isinstance(value, dict):
        if all(type(key) is str and key != "$" for key in value):
            return {key: _encode(item, refer) for key, item in value.items()}
        return {"$": "dict", "of": [_encode(list(pair), refer) for pair in value.items()]}
    if isinstance(value, np.ndarray | np.generic):
        array = np.asarray(value)
        if array.dtype.kind in _ARRAY_KINDS:
            data = base64.b64encode(array.tobytes()).decode()
            form = "array" if isinstance(value, np.ndarray) else "scalar"
            return {"$": form, "of": [data, array.dtype.str, array.shape]}
        if array.dtype.kind == "O":
            return {"$": "objects", "of": [_encode(array.ravel().tolist(), refer), array.shape]}
    for name, collection in _COLLECTIONS.items():
        if isinstance(value, collection):
            return {"$": name, "of": [_encode(item, refer) for item in value]}
    if isinstance(value, int | float | str):
        return value  # json writes a subclass as its base
    if isinstance(value, bytes):
        return {"$": "bytes", "of": base64.b64encode(value).decode()}
    if isinstance(value, complex):
        return {"$": "complex", "of": [value.real, value.imag]}
    return {"$": "reference", "of": refer(value)}


def _decode(entry: Message, resolve: Callable[[Any], Any]) -> Any:
    if "$" not in entry:
        return entry
    form, content = entry["$"], entry["of"]
    match form, content:
        case ("array" | "scalar", [data, str(dtype), shape]) if dtype[1] in _ARRAY_KINDS:
            array = np.frombuffer(base64.b64decode(data), dtype).reshape(shape).copy()
            return array if form == "array" else array[()]
        case ("objects", [items, shape]):
            return np.fromiter(items, object).reshape(shape)
        case ("dict", pairs):
            return dict(pairs)
        case ("bytes", data):
            return base64.b64decode(data)
        case ("complex", [real, imaginary]):
            return complex(real, imaginary)
        case ("reference", reference):
            return resolve(reference)
    return _COLLECTIONS[form](content)
