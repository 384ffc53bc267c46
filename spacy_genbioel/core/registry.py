"""Functions that are found by name, in whichever module of a package registers them."""

import pkgutil
from collections.abc import Callable
from functools import cached_property
from importlib import import_module
from typing import Generic, TypeVar

_Entry = TypeVar("_Entry")


class Registry(Generic[_Entry]):
    def __init__(self, package: str) -> None:
        self._package = package
        self._entries: dict[str, _Entry] = {}

    def __call__(self, *names: str) -> Callable[[_Entry], _Entry]:
        """A decorator that files a function under each of `names`."""

        def register(entry: _Entry) -> _Entry:
            self._entries.update(dict.fromkeys(names, entry))
            return entry

        return register

    @cached_property
    def entries(self) -> dict[str, _Entry]:
        for module in pkgutil.iter_modules(import_module(self._package).__path__):
            import_module(f"{self._package}.{module.name}")
        return self._entries
