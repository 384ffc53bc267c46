"""How corpora write several concept ids in one field."""

import re
from collections import Counter

from .document import Annotation

NO_ID = "-1"
SPLIT_IDS = "ids that hold a separator, and will be split when read"  # among what an output loses
_NO_CONCEPT = {"", NO_ID, "-", "NIL", "None", "CUI-less"}
# One variant, as tmVar writes it: `p|SUB|V|1764|M`, or `HGVS:p.V600E;CorrespondingGene:673`.
_VARIANT = re.compile(r"(?:tmVar|HGVS|RS#):|\w{0,2}\|(?:SUB|DEL|INS|INDEL|DELINS|DUP|FS|Allele)\|")
_GENE_NOTE = re.compile(r"\((?:Tax|UniProt|Homoid):[^()]*\)")  # GNormPlus and GNorm2 write `4221(Tax:9606)`


def _concepts(parts: list[str]) -> tuple[str, ...]:
    return tuple(part for part in map(str.strip, parts) if part not in _NO_CONCEPT)


def split_ids(ids: str) -> tuple[str, ...]:
    """The ids in a span's `kb_id`, where only `|` joins them."""
    return _concepts([ids] if _VARIANT.match(ids) else ids.split("|"))


def split_id_field(field: str) -> tuple[str, ...]:
    """The ids in a field of PubTator, BioC or a benchmark's own format, which join them with any of `|+,;`."""
    if _VARIANT.match(field := field.strip()):
        return (field,)
    ids: list[str] = []
    for part in re.split(r"[|,;]", _GENE_NOTE.sub("", field)):
        joined = part.split("+")
        ids += joined if all(map(str.strip, joined)) else [part]  # the plus of `CD4+` joins nothing
    return _concepts(ids)


def id_field(note: Annotation, lost: Counter[str]) -> str:
    """The ids as they came unless linking changed them; empty where there are none."""
    if note.id_field and split_id_field(note.id_field) == note.ids:
        return note.id_field
    field = "|".join(note.ids)
    lost[SPLIT_IDS] += split_id_field(field) != note.ids
    return field
