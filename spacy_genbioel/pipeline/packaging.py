"""A pipeline as a wheel, by spaCy's own packaging."""

import re
import shutil
from collections.abc import Iterator
from importlib.metadata import version as installed_version
from pathlib import Path

from packaging.version import InvalidVersion, Version
from spacy.cli.package import package
from spacy.language import Language

from ..core.errors import InputError
from ..core.output import WriteError, check_file, scratch_folder, writing_file
from .factories import ASSERTION, FINDER, LINKER


def check_package_name(name: str) -> None:
    if not re.fullmatch(r"[a-z][a-z0-9_]*", name):
        raise InputError(f"name: {name!r} must be lower-case letters, digits and underscores, as a module's name is")


def _wheel_name(nlp: Language, name: str, version: str) -> str:
    try:
        return f"{re.sub('_+', '_', f'{nlp.lang}_{name}')}-{Version(version)}-py3-none-any.whl"
    except InvalidVersion:
        raise InputError(f"version: {version!r} must be one that pip accepts, such as 1.2.0") from None


def _inputs(nlp: Language) -> Iterator[str | Path | None]:
    yield nlp.path
    for name, factory in nlp.pipe_factories.items():
        if factory in (LINKER, FINDER, ASSERTION):
            for value in map(nlp.get_pipe_config(name).get, ("kb", "model", "corrections", "cues")):
                yield from value if isinstance(value, list | tuple) else [value] * isinstance(value, str)


def build_wheel(nlp: Language, output: Path, name: str, version: str) -> Path:
    """Write one wheel into `output`. Once installed, it loads as `spacy.load("<language>_<name>")`."""
    target = output / _wheel_name(nlp, name, version)
    check_file(target, _inputs(nlp))
    # Later releases read our files, but earlier ones need not. pip refuses a local label after ">=".
    ours = f"spacy-genbioel>={Version(installed_version('spacy-genbioel')).public}"
    nlp.meta["requirements"] = list(dict.fromkeys([*nlp.meta.get("requirements", ()), ours]))
    with writing_file(target) as stream, scratch_folder(output) as work:
        saved, built = Path(work, "pipeline"), Path(work, "package")
        nlp.to_disk(saved)
        built.mkdir()
        package(saved, built, name=name, version=version, create_sdist=False, create_wheel=True)
        wheel = next(built.glob("*/dist/*.whl"), None)
        if wheel is None:
            raise WriteError("spaCy could not build it; its messages are above")
        with wheel.open("rb") as content:
            shutil.copyfileobj(content, stream)
    return target
