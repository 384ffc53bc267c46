"""Functions that are found by name, in whichever module of a package registers them."""

import pkgutil
from collections.abc import Callable
from functools import cached_property
from importlib import import_module


class Registry[Entry]:
    def __init__(self, package: str) -> None:
        self._package = package
        self._entries: dict[str, Entry] = {}

    def __call__(self, *names: str) -> Callable[[Entry], Entry]:
        """A decorator that files a function under each of `names`."""

        def register(entry: Entry) -> Entry:
            self._entries.update(dict.fromkeys(names, entry))
            return entry

        return register

    @cached_property
    def entries(self) -> dict[str, Entry]:
        for module in pkgutil.iter_modules(import_module(self._package).__path__):
            import_module(f"{self._package}.{module.name}")
        return self._entries
