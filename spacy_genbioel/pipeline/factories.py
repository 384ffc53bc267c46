"""spaCy imports this module on every `spacy.load`, so it imports the components only when they are made."""

from spacy.language import Language
from spacy.pipeline import Pipe

LINKER = "genbioel_linker"


@Language.factory(
    LINKER,
    requires=["doc.ents"],
    assigns=["token.ent_kb_id", "span._.kb_id", "span._.kb_candidates", "span._.kb_ents"],
    default_config={
        "kb": "mesh",
        "model": None,
        "mode": "hybrid",
        "labels": None,
        "types": None,
        "k": 5,
        "threshold": None,
        "spans_key": None,
        "overwrite": False,
        "device": "auto",
        "precision": "auto",
    },
    default_score_weights={"nel_recall_at_1": 1.0, "nel_recall_at_k": None, "nel_micro_f": None},
)
def make_linker(
    nlp: Language,
    name: str,
    kb: str,
    model: str | None,
    mode: str,
    labels: list[str] | None,
    types: list[str] | None,
    k: int,
    threshold: float | None,
    spans_key: str | None,
    overwrite: bool,
    device: str,
    precision: str,
) -> Pipe:
    from ..linking.settings import LinkerSettings
    from .linker import GenBioELLinker

    settings = LinkerSettings.of(
        mode=mode, labels=labels, types=types, k=k, threshold=threshold, device=device, precision=precision
    )
    return GenBioELLinker(nlp, name, kb, model, settings, spans_key, overwrite)
