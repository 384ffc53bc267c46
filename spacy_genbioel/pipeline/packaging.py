"""A pipeline as a wheel, by spaCy's own packaging."""

import re
import shutil
from importlib.metadata import version as installed_version
from pathlib import Path

from spacy.cli.package import package
from spacy.language import Language

from ..core.errors import InputError
from ..core.output import scratch_folder, writing_file


def check_package_name(name: str) -> None:
    if not re.fullmatch(r"[a-z][a-z0-9_]*", name):
        raise InputError(f"name: {name!r} must be lower-case letters, digits and underscores, as a module's name is")


def build_wheel(nlp: Language, output: Path, name: str, version: str) -> Path:
    """Write one wheel into `output`. Once installed, it loads as `spacy.load("<language>_<name>")`."""
    nlp.meta["requirements"] = [
        *nlp.meta.get("requirements", ()),
        f"spacy-genbioel>={installed_version('spacy-genbioel')}",
    ]
    with scratch_folder(output) as work:
        saved, built = Path(work, "pipeline"), Path(work, "package")
        nlp.to_disk(saved)
        built.mkdir()
        package(saved, built, name=name, version=version, create_sdist=False, create_wheel=True)
        wheel = next(built.glob("*/dist/*.whl"), None)
        if wheel is None:
            raise InputError("spaCy could not build the wheel; its messages are above", output)
        with writing_file(output / wheel.name) as stream, wheel.open("rb") as content:
            shutil.copyfileobj(content, stream)
    return output / wheel.name
