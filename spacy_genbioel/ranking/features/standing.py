"""Which name counts: its kind and source, the concept's own name, and its place in the hierarchy."""

import numpy as np

from ...core.arrays import locate
from ...kb.concept import KINDS
from ...table import Columns
from ...table.candidates import pair_keys
from .pairs import Pairs, feature

_LESSER_KINDS = ("related", "broad", "narrow", "abbreviation")


@feature(*(f"is_{kind}" for kind in _LESSER_KINDS), "is_borrowed", "namesakes")
def kinds(pairs: Pairs) -> Columns:
    kb, synonyms = pairs.kb, pairs.best.synonym
    own, names = kb.synonym_kinds[synonyms], kb.synonym_names[synonyms]
    return {f"is_{kind}": own == KINDS.index(kind) for kind in _LESSER_KINDS} | {
        "is_borrowed": kb.synonym_sources[synonyms] > 0,
        "namesakes": np.log(np.minimum(kb.name_synonyms.offsets[names + 1] - kb.name_synonyms.offsets[names], 20)),
    }


@feature("canonical_exact", "canonical_cosine", "canonical_embedding", "canonical_words", "popularity")
def canonical_name(pairs: Pairs) -> Columns:
    kb, queries, index = pairs.kb, pairs.queries, pairs.queries.indexes.embeddings
    firsts = kb.first_synonym[pairs.concept]
    names = kb.synonym_names[firsts]
    return {
        "canonical_exact": queries.exact_names[pairs.query, 0] == names,
        "canonical_cosine": kb.lexical.compare(queries.names, pairs.query, names)[:, 0],
        "canonical_embedding": index.cosines(queries.vectors, pairs.query, names),
        "canonical_words": np.log1p(np.minimum(index.names.offsets[names + 1] - index.names.offsets[names], 10)),
        "popularity": np.log(np.minimum(kb.first_synonym[pairs.concept + 1] - firsts, 60)),
    }


@feature("children", "listed_children", "nearer_than_parent", "has_listed_parent")
def hierarchy(pairs: Pairs) -> Columns:
    kb, count = pairs.kb, len(pairs.query)
    child, parents = kb.parents.gather(pairs.concept)
    parent, is_listed = locate(pair_keys(pairs.query, pairs.concept), pair_keys(pairs.query[child], parents))
    child, parent = child[is_listed], parent[is_listed]
    nearness, best_parent = pairs["cosine"] + pairs["embedding"], np.zeros(count)
    np.maximum.at(best_parent, child, nearness[parent])
    has_parent = np.bincount(child, minlength=count) > 0
    children = kb.children.offsets[pairs.concept + 1] - kb.children.offsets[pairs.concept]
    return {
        "children": np.log1p(np.minimum(children, 50)),
        "listed_children": np.log1p(np.bincount(parent, minlength=count)),
        "nearer_than_parent": (nearness - best_parent) * has_parent,
        "has_listed_parent": has_parent,
    }
