import os
import subprocess
import sys
from pathlib import Path

import spacy
from typer.testing import CliRunner

from spacy_genbioel.cli import app

ROOT = Path(__file__).parents[1]

DICTIONARY = """\
MI|410||Myocardial Infarction|Heart Attack
HF||Heart Failure|Cardiac Failure
DM||Diabetes Mellitus|Sugar Diabetes
DERM||Dermatomyositis
BC||Breast Cancer|Breast Neoplasms
OC||Ovarian Cancer|Ovarian Neoplasms
CC||Common Cold|Cold
CT||Cold Temperature|Cold
ASA||Aspirin|Acetylsalicylic Acid
KF||Kidney Failure|Renal Failure
"""

PUBTATOR = """\
1|t|Aspirin after a heart attack.
1|a|Two had sugar diabetes and weak kidneys.
1\t0\t7\tAspirin\tChemical\tASA
1\t16\t28\theart attack\tDisease\t410
1\t38\t52\tsugar diabetes\tDisease\tDM
1\t57\t69\tweak kidneys\tDisease\tKF

"""


def write(path, text):
    path.write_text(text, encoding="utf-8", newline="")
    return path


def genbioel(*arguments, input=None):
    return CliRunner().invoke(app, list(map(str, arguments)), input=input, catch_exceptions=False)


def run_python(*arguments, python=sys.executable, **environment):
    path = os.pathsep.join([str(Path(python).parent), os.environ["PATH"]])
    environment = os.environ | {"PATH": path} | {name: str(value) for name, value in environment.items()}
    return subprocess.run([python, *map(str, arguments)], env=environment, capture_output=True, text=True, timeout=600)


def ruled_pipeline(patterns, **config):
    """An entity ruler for {text: label}, then a linker."""
    nlp = spacy.blank("en")
    nlp.add_pipe("entity_ruler").add_patterns([{"label": label, "pattern": text} for text, label in patterns.items()])
    nlp.add_pipe("genbioel_linker", config=config)
    return nlp
