"""A concept as the page shows it."""

import re
from functools import lru_cache
from html import escape
from urllib.parse import quote

_BROWSERS = (
    (r"(?:MESH:)?([CD](?:\d{6}|\d{9}))", "https://meshb.nlm.nih.gov/record/ui?ui={}"),
    (r"(?:UMLS:)?(C\d{7})", "https://uts.nlm.nih.gov/uts/umls/concept/{}"),
    (r"(HP:\d{7})", "https://hpo.jax.org/browse/term/{}"),
    (r"O?MIM:(\d{6})", "https://omim.org/entry/{}"),
    (r"((?:DOID|MONDO|GO|CHEBI|UBERON|CL|MP|NCIT|ORDO|EFO):\w+)", "https://bioregistry.io/{}"),
    (r"(\d{3,15}[01]0\d)", "https://browser.ihtsdotools.org/?perspective=full&conceptId1={}"),
)


@lru_cache(maxsize=1 << 14)
def browser_url(concept_id: str) -> str | None:
    """The page of the vocabulary's own browser, where the id's form shows which it is."""
    found = ((re.fullmatch(pattern, concept_id), url) for pattern, url in _BROWSERS)
    return next((url.format(quote(match[1], safe=":")) for match, url in found if match), None)


def concept_html(concept_id: str, name: str, score: float | None = None) -> str:
    url, shown = browser_url(concept_id), escape(concept_id)
    code = f'<a href="{escape(url)}">{shown}</a>' if url else f"<code>{shown}</code>"
    return (f"{escape(name)} {code}" if name else shown) + ("" if score is None else f"&nbsp;<b>{score:.2f}</b>")
