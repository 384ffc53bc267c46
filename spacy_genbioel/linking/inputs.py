"""From a list, or a column of pandas, Polars or NumPy, to mentions. None of those libraries is imported."""

from collections.abc import Iterable, Iterator
from datetime import date, time, timedelta
from numbers import Number
from typing import Any

from ..mentions.mention import Mention

_MISSING = ("NAType", "NaTType", "NoneType")
_BOOLEANS = ("bool", "bool_")


def _text(value: Any) -> str:
    if isinstance(value, str):
        return str(value)
    if type(value).__name__ in (*_MISSING, *_BOOLEANS) or isinstance(value, date | time | timedelta):
        return ""
    if not isinstance(value, Number):
        raise TypeError(f"a mention must be a str, a Mention or a missing value, not {type(value).__name__}")
    # One blank cell turns a column of whole numbers into floats.
    return "" if value != value else str(value).removesuffix(".0")


def as_mentions(values: Iterable[Any]) -> Iterator[Mention]:
    if isinstance(values, str | Mention):
        raise TypeError('link takes a list of mentions, such as link(["heart attack"])')
    if hasattr(type(values), "columns"):  # a frame iterates over its columns, or their names
        raise TypeError('link takes one column of a frame, such as link(frame["diagnosis"])')
    return (value if isinstance(value, Mention) else Mention(_text(value)) for value in values)
