"""The one error that bad input raises."""

from os import PathLike

from pydantic import ValidationError


class InputError(ValueError):
    """A file or a setting cannot be used. The message names it and the cause."""

    def __init__(self, cause: str, path: str | PathLike[str] | None = None, line: int | None = None) -> None:
        place = "" if path is None else f"{path}: " if line is None else f"{path}, line {line}: "
        super().__init__(place + cause)


def describe_invalid(error: ValidationError) -> str:
    """Each bad setting's name and fault, on one line."""
    faults = []
    for fault in error.errors():
        cause = "no such setting" if fault["type"] == "extra_forbidden" else fault["msg"]
        name = ".".join(map(str, fault["loc"]))
        faults.append(f"{name}: {cause}" if name else cause)
    return "; ".join(faults)
