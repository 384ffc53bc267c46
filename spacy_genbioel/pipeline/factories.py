"""spaCy imports this module on every `spacy.load`, so it imports the components only when they are made."""

from collections.abc import Callable, Sequence

from spacy.language import Language
from spacy.pipeline import Pipe
from spacy.util import registry
from thinc.api import Model

lazy from ..linking.settings import LinkerSettings
lazy from .assertion import GenBioELAssertion
lazy from .finder import GenBioELFinder
lazy from .linker import GenBioELLinker
lazy from .tagger import GenBioELTagger
lazy from .tagger_model import build_tagger_model

LINKER = "genbioel_linker"
FINDER = "genbioel_finder"
ASSERTION = "genbioel_assertion"
_SETTINGS = {
    "kb": "mesh",
    "model": None,
    "mode": "hybrid",
    "labels": None,
    "types": None,
    "k": 5,
    "depth": None,
    "under": None,
    "corrections": None,
    "threshold": None,
    "spans_key": None,
    "overwrite": False,
    "device": "auto",
    "precision": "auto",
}
_LINKS = ["token.ent_kb_id", "span._.kb_id", "span._.kb_candidates", "span._.kb_ents"]


def _linking_factory(factory: str) -> Callable[..., Pipe]:
    """spaCy checks a component's settings against the signature, which the two share."""

    def make(
        nlp: Language,
        name: str,
        kb: str,
        model: str | None,
        mode: str,
        labels: list[str] | None,
        types: list[str] | None,
        under: list[str] | None,
        corrections: str | list[str] | None,
        k: int,
        depth: int | None,
        threshold: float | None,
        spans_key: str | None,
        overwrite: bool,
        device: str,
        precision: str,
    ) -> Pipe:
        settings = LinkerSettings.of(
            mode=mode,
            labels=labels,
            types=types,
            under=under,
            corrections=corrections,
            k=k,
            depth=depth,
            threshold=threshold,
            device=device,
            precision=precision,
        )
        component = GenBioELFinder if factory == FINDER else GenBioELLinker
        return component(nlp, name, kb, model, settings, spans_key, overwrite)

    return make


make_linker = Language.factory(
    LINKER,
    requires=["doc.ents"],
    assigns=_LINKS,
    default_config=_SETTINGS,
    default_score_weights={"nel_recall_at_1": 1.0, "nel_recall_at_k": None, "nel_micro_f": None},
)(_linking_factory(LINKER))
make_finder = Language.factory(
    FINDER,
    assigns=["doc.ents", "doc.spans", "token.ent_iob", "token.ent_type", *_LINKS],
    default_config=_SETTINGS,
    default_score_weights={"nel_micro_f": 1.0, "nel_micro_p": None, "nel_micro_r": None},
)(_linking_factory(FINDER))


@Language.factory(
    ASSERTION, requires=["doc.ents"], assigns=["span._.assertion"], default_config={"cues": None, "language": None}
)
def make_assertion(nlp: Language, name: str, cues: str | dict | None, language: str | None) -> Pipe:
    return GenBioELAssertion(name, cues, language)


@registry.architectures("spacy-genbioel.CrfTagger.v1")
def make_tagger_model(
    tok2vec: Model,
    width: int = 768,
    kernel_sizes: Sequence[int] = (3, 5),
    channels: int = 64,
    lstm_width: int = 128,
    dropout: float = 0.1,
    rate_factor: float = 10.0,
    frozen_layers: int = 0,
) -> Model:
    """No `kernel_sizes` leaves out the CNN, and `lstm_width` 0 the BiLSTM."""
    return build_tagger_model(tok2vec, width, kernel_sizes, channels, lstm_width, dropout, rate_factor, frozen_layers)


@Language.factory(
    "genbioel_tagger",
    assigns=["doc.ents", "token.ent_iob", "token.ent_type"],
    default_config={
        "model": {
            "@architectures": "spacy-genbioel.CrfTagger.v1",
            "tok2vec": {
                "@architectures": "spacy-transformers.Tok2VecTransformer.v3",
                "name": "dccuchile/bert-base-spanish-wwm-cased",
                "tokenizer_config": {"use_fast": True},
                "get_spans": {
                    "@span_getters": "spacy-transformers.strided_spans.v1",
                    "window": 96,
                    "stride": 72,
                },
                "pooling": {"@layers": "reduce_mean.v1"},
            },
        }
    },
    default_score_weights={"ents_f": 1.0, "ents_p": 0.0, "ents_r": 0.0, "ents_per_type": None},
)
def make_tagger(nlp: Language, name: str, model: Model) -> Pipe:
    return GenBioELTagger(nlp.vocab, model, name)
