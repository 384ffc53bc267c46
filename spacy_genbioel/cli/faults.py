"""What a command does about records that it cannot read: it names each, does the rest, and exits with 1."""

from typer import Exit, echo

from ..core.errors import InputError
lazy from ..corpora.document import one_line


def warn(message: object) -> None:

    # A file's name can hold control characters, or bytes that are no text.
    lines = str(message).encode(errors="backslashreplace").decode().split("\n")
    echo("genbioel: " + "\n".join(map(one_line, lines)), err=True)


class Faults:
    """A reader's `on_fault`."""

    def __init__(self) -> None:
        self.count = 0

    def __call__(self, fault: InputError) -> None:
        self.count += 1
        warn(fault)

    def exit_if_any(self, outcome: str) -> None:
        if self.count:
            what = "1 file or record" if self.count == 1 else f"{self.count:,} files or records"
            warn(f"{what} could not be read; {outcome}")
            raise Exit(1)
