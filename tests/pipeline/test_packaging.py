import shutil
import site
import sys
import venv

import spacy

from ..helpers import PUBTATOR, ROOT, genbioel, ruled_pipeline, run_python, write


def test_a_model_wheel_loads_by_name_in_a_fresh_environment(tmp_path, tiny_model, kb_file):
    corpus = write(tmp_path / "notes.pubtator", PUBTATOR)
    genbioel("kb", "build", kb_file, corpus, "--model", tiny_model, "-o", tmp_path / "kb")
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
    )
    assert "4 annotated mentions" in result.output and "licensed" in result.output
    [wheel] = (tmp_path / "out").iterdir()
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


def test_spacy_assemble(tmp_path, tiny_model, kb_file):
    nlp = ruled_pipeline({"aspirin": "CHEMICAL"}, kb=kb_file, model=tiny_model)
    nlp.config.to_disk(tmp_path / "config.cfg")
    result = run_python("-m", "spacy", "assemble", tmp_path / "config.cfg", tmp_path / "out")
    assert result.returncode == 0, result.stderr
    assert spacy.load(tmp_path / "out").get_pipe("genbioel_linker").kb["MI"].alt_ids == ("410",)
