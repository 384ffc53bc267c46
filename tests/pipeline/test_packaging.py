import shutil
import site
import stat
import subprocess
import sys
import time
import venv
import zipfile
from importlib.metadata import version

import pytest
import spacy

from spacy_genbioel import InputError

from ..helpers import PUBTATOR, ROOT, genbioel, ruled_pipeline, run_python, write


def test_a_model_wheel_loads_by_name_in_a_fresh_environment(tmp_path, tiny_model, kb_file):
    corpus = write(tmp_path / "notes.pubtator", PUBTATOR)
    genbioel("kb", "build", kb_file, "--corpus", corpus, "--model", tiny_model, "-o", tmp_path / "kb")
    ner = spacy.blank("en")
    ner.add_pipe("entity_ruler").add_patterns([{"label": "DISEASE", "pattern": "weak kidneys"}])
    ner.to_disk(tmp_path / "ner")
    result = genbioel(
        "package",
        tmp_path / "out",
        "--name",
        "ward",
        "--kb",
        tmp_path / "kb",
        "--model",
        tiny_model,
        "--ner",
        tmp_path / "ner",
        "--corrections",
        write(tmp_path / "reviewed.csv", "mention,kb_id,verdict\nticker trouble,HF,accept\n"),
    )
    assert "1 reviewed wording from your text" in result.output
    assert "4 annotated mentions" in result.output and "licensed" in result.output
    [wheel] = (tmp_path / "out").iterdir()
    metadata = zipfile.Path(wheel, "en_ward-0.1.0.dist-info/METADATA").read_text()
    assert wheel.name == "en_ward-0.1.0-py3-none-any.whl"
    assert f"Requires-Dist: spacy-genbioel>={version('spacy-genbioel')}" in metadata
    shutil.rmtree(tmp_path / "kb")

    # The environment borrows the large dependencies, and gets this package from a wheel of its own.
    source = tmp_path / "source"
    shutil.copytree(ROOT / "spacy_genbioel", source / "spacy_genbioel")
    for name in ("setup.cfg", "pyproject.toml", "README.md"):
        shutil.copy(ROOT / name, source)
    venv.create(tmp_path / "env")
    packages = tmp_path / "env/lib" / f"python3.{sys.version_info.minor}" / "site-packages"
    installed = run_python(
        "-m",
        "pip",
        "install",
        "--no-deps",
        "--no-index",
        "--no-build-isolation",
        "--target",
        packages,
        source,
        wheel,
    )
    assert installed.returncode == 0, installed.stderr
    write(packages / "borrowed.pth", "\n".join(site.getsitepackages()))
    assert len([path for path in (packages / "spacy_genbioel/assets").rglob("*") if path.is_file()]) == len(
        [path for path in (ROOT / "spacy_genbioel/assets").rglob("*") if path.is_file()]
    )

    code = "import spacy, spacy_genbioel\n"
    code += "print(spacy.load('en_ward')('weak kidneys').ents[0]._.kb_id, spacy_genbioel.__file__)"
    empty = tmp_path / "empty"
    result = run_python(
        "-I",
        "-c",
        code,
        python=tmp_path / "env/bin/python",
        HF_HUB_OFFLINE=1,
        HF_HOME=empty,
        GENBIOEL_CACHE=empty,
    )
    assert result.stdout.split() == ["KF", str(packages / "spacy_genbioel/__init__.py")], result.stderr
    assert not empty.exists()


@pytest.fixture
def arguments(tmp_path, tiny_model, kb_file):
    spacy.blank("en").to_disk(tmp_path / "ner")
    kb = shutil.copy(kb_file, tmp_path / "terms.txt")
    return ["package", tmp_path / "out", "--name", "ward", "--kb", kb, "--model", tiny_model, "--ner", tmp_path / "ner"]


@pytest.mark.parametrize("read", ["terms.txt", "ner/meta.json"])
def test_a_wheel_never_replaces_an_input(tmp_path, arguments, read):
    (tmp_path / "out").mkdir()
    (tmp_path / "out/en_ward-0.1.0-py3-none-any.whl").symlink_to(tmp_path / read)
    before = (tmp_path / read).read_bytes()
    with pytest.raises(InputError, match="among the inputs"):
        genbioel(*arguments)
    assert (tmp_path / read).read_bytes() == before


def test_a_version_that_pip_would_refuse(arguments):
    with pytest.raises(InputError, match="version: 'final'"):
        genbioel(*arguments, "--version", "final")


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals and permissions")
def test_an_unfinished_wheel_is_private_and_goes_on_sigterm(tmp_path, arguments):
    output = tmp_path / "out"
    with subprocess.Popen([sys.executable, "-m", "spacy_genbioel", *arguments]) as process:
        while not any(output.glob("*/work/package/*/setup.py")):
            assert process.poll() is None
            time.sleep(0.05)
        modes = {stat.S_IMODE(path.stat().st_mode) for path in output.iterdir()}
        process.terminate()
    assert (modes, process.returncode, list(output.iterdir())) == ({0o700}, 143, [])


def test_spacy_assemble(tmp_path, tiny_model, kb_file):
    nlp = ruled_pipeline({"aspirin": "CHEMICAL"}, kb=kb_file, model=tiny_model)
    nlp.config.to_disk(tmp_path / "config.cfg")
    result = run_python("-m", "spacy", "assemble", tmp_path / "config.cfg", tmp_path / "out")
    assert result.returncode == 0, result.stderr
    assert spacy.load(tmp_path / "out").get_pipe("genbioel_linker").kb["MI"].alt_ids == ("410",)
