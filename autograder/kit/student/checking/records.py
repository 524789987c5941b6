"""Typed records, for whatever crosses a process or a stored file."""

import functools
from collections.abc import Callable
from enum import Enum
from types import UnionType
from typing import Any, TypeVar, Union, get_args, get_origin, get_type_hints

T = TypeVar("T")
Parser = Callable[[Any], Any]


class Record:
    """The base of dataclasses that travel as a dictionary of their fields."""


class Malformed(ValueError):
    """The data do not have the record's fields and types."""


def parse(kind: type[T] | UnionType, data: Any) -> T:
    """Of a union of records, the first that fits. A field of type Any is taken as it is."""
    return _parser(kind)(data)  # type: ignore[arg-type]


@functools.cache
def _parser(kind: Any) -> Parser:
    origin, parts = get_origin(kind), [_parser(part) for part in get_args(kind)]
    if kind is Any:
        return lambda data: data
    if origin in (Union, UnionType):
        return functools.partial(_first_fitting, parts)
    if origin is list:
        return lambda data: list(map(parts[0], _exactly(list, data)))
    if origin is dict:
        return lambda data: {parts[0](k): parts[1](v) for k, v in _exactly(dict, data).items()}
    if issubclass(kind, Record):
        fields = {name: _parser(hint) for name, hint in get_type_hints(kind).items()}
        return functools.partial(_record, kind, fields)
    if issubclass(kind, Enum):
        return kind
    return functools.partial(_exactly, kind)


def _exactly(kind: type, data: Any) -> Any:
    if type(data) is kind or (kind is float and type(data) is int):
        return data
    raise Malformed(f"expected {kind.__name__}, found {type(data).__name__}")


def _first_fitting(parsers: list[Parser], data: Any) -> Any:
    for parser in parsers[:-1]:
        try:
            return parser(data)
        except Malformed:
            continue
    return parsers[-1](data)


def _record(kind: Any, fields: dict[str, Parser], data: Any) -> Any:
    if type(data) is kind:
        return data
    try:
        return kind(**{name: fields[name](value) for name, value in _exactly(dict, data).items()})
    except (KeyError, TypeError, ValueError) as error:
        raise Malformed(f"{kind.__name__}: {error}") from None
