"""The search that a ranker was fitted under."""

from typing import NamedTuple

from ..generator.search import Beams


class SearchSettings(NamedTuple):
    """How much work a query gets. The thresholds are on the pre-ranker's probability for its best concept."""

    sources: tuple[str, ...] = ("exact", "inflected", "short_form", "ngrams", "embeddings")
    exact_sure: float = 0.9  # below this, an exact name is weighed against the other candidates
    depth: int = 8  # concepts from each source
    sure: float = 0.75  # from here on, the generator does not run
    hopeless: float = 0  # nor below this, where the concept is seldom in the vocabulary at all
    shared_sure: float = 2  # `sure` for a name that several concepts have, whose context it can weigh
    shared_short_forms: bool = True  # whether it runs on those that are short forms; it knows only their usual meaning
    composites: bool = True  # and on a mention such as "breast and ovarian cancer", whose parts mostly win
    search_below: float = 0.6  # below this, it searches the trie as well as scoring
    clear_lead: float = 4  # between the two, it does not run if the best is this many times the next
    scored_concepts: int = 2
    least_share: float = 0.2  # of the best concept's probability, for another to be scored
    beams: Beams = Beams(2, margin=0.5, floor=-3, lookahead=8)
