"""FastHPOCR (Groza et al., 2024), the dictionary that raw text is measured against: pip install FastHPOCR pronto"""

import gzip
import tempfile
from collections import defaultdict
from functools import cache
from pathlib import Path
from typing import Any

CACHE = Path("runs/fasthpocr")


def build_index(hpo: Path, roots: list[str], folder: Path) -> None:
    """With its own indexer, less one quadratic look-up that takes a quarter of an hour."""
    from FastHPOCR.IndexHPO import IndexHPO

    indexer = IndexHPO("", str(folder), {"rootConcepts": roots})

    @cache
    def members() -> dict[str, list[str]]:
        clusters = defaultdict(list)
        for token, cluster in indexer.clusters.items():
            clusters[cluster].append(token)
        return clusters

    indexer.crIndexKB.compileClusterList = lambda cluster, _: list(members()[cluster])
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.NamedTemporaryFile(suffix=".obo") as plain:
        plain.write(gzip.decompress(hpo.read_bytes()))
        plain.flush()
        indexer.hpoLocation = plain.name
        indexer.index()


def load_annotator(hpo: Path, roots: list[str]) -> Any:
    from FastHPOCR.HPOAnnotator import HPOAnnotator

    folder = CACHE / "-".join(roots).replace(":", "")
    if not (folder / "hp.index").exists():
        build_index(hpo, roots, folder)
    return HPOAnnotator(str(folder / "hp.index"))
