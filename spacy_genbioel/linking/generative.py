"""The paper's way to link: generate a name, and answer with the concept that has it."""

import numpy as np

from ..core.arrays import rank_within
from ..generator.format import Query
from ..generator.generator import Generator
from ..generator.search import Beams
from ..kb import Vocabulary
from ..kb.normalize import normalize, written_form
from ..mentions.mention import Mention
from .candidates import first_per_concept, rankings
from .exact import exact_matches
from .link import Ranking

BEAMS = 5


class GenerativeLinking:
    def __init__(self, kb: Vocabulary, generator: Generator, k: int) -> None:
        self._kb = kb
        self._generator = generator
        self._k = k

    def rank(self, documents: list[list[Mention]]) -> list[list[Ranking]]:
        texts = list(dict.fromkeys(mention.text for document in documents for mention in document))
        matches = exact_matches(self._kb, list(map(normalize, texts)))
        shared = {text for text, synonyms in zip(texts, matches, strict=True) if len(synonyms) > 1}
        bare = self._generator.codec.format.context_optional
        queries: dict[Query, int] = {}
        places = []
        for document in documents:
            firsts: dict[str, Mention] = {}
            own = []
            for mention in document:
                seen = mention if mention.text in shared else firsts.setdefault(mention.text, mention)
                is_bare = bare and mention.text not in shared
                query = Query(seen.text) if is_bare else Query(seen.text, seen.left, seen.right)
                own.append(queries.setdefault(query, len(queries)))
            places.append(own)
        ranked = self._generate(list(queries)) if queries else []
        return [[ranked[place] for place in own] for own in places]

    def _generate(self, queries: list[Query]) -> list[Ranking]:
        kb, paths = self._kb, self._generator.search(queries, Beams(max(BEAMS, self._k)))
        of_path, names = self._generator.trie.leaf_names.find(paths.nodes)
        of_name, synonyms = kb.name_synonyms.gather(names)
        paths = paths.take(of_path[of_name])
        penalties = paths.lengths**self._generator.checkpoint.spec.length_penalty
        owners, scores = paths.mentions, np.exp(paths.log_probs / penalties)

        # Concepts with the same name go by signs and case, annotated uses, canonical name, and order.
        forms = [written_form(query.mention) for query in queries]
        texts = zip(kb.synonyms.texts(synonyms), owners.tolist(), strict=True)
        differs = np.array([written_form(text) != forms[owner] for text, owner in texts])
        is_alias = kb.first_synonym[kb.synonym_concepts[synonyms]] != synonyms
        order = np.lexsort((synonyms, is_alias, -kb.synonym_uses[synonyms], differs, -scores, owners))
        order = order[first_per_concept(kb, owners[order], synonyms[order])]
        order = order[rank_within(owners[order]) < self._k]
        return rankings(kb, len(queries), owners[order], synonyms[order], scores[order])
