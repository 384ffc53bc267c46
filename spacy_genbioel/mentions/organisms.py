"""The organisms that a text names, for vocabularies whose types are species, as those of genes are."""

import re
from collections import Counter

HUMAN = 9606
# NCBI's taxon number, then the words for it. A type can be the number or one of the words.
_ORGANISMS = {
    HUMAN: "homo sapiens|human|patient|women|men|children|people|hela|hek293|volunteer",
    10090: "mus musculus|mouse|mice|murine|c57bl|balb",
    10116: "rattus norvegicus|rat|sprague|wistar",
    7955: "danio rerio|d. rerio|zebrafish",
    7227: "drosophila melanogaster|drosophila|d. melanogaster|fruit fly|fly|flies",
    6239: "caenorhabditis elegans|caenorhabditis|c. elegans|nematode|worm",
    559292: "saccharomyces cerevisiae|saccharomyces|s. cerevisiae|budding yeast|yeast",
    4896: "schizosaccharomyces pombe|s. pombe|fission yeast",
    3702: "arabidopsis thaliana|arabidopsis|a. thaliana",
    8355: "xenopus laevis|xenopus|frog",
    8364: "xenopus tropicalis",
    9031: "gallus gallus|chicken|chick",
    9913: "bos taurus|cattle|cow|bovine",
    9823: "sus scrofa|pig|porcine|swine",
    9615: "canis lupus familiaris|dog|canine",
    9986: "oryctolagus cuniculus|rabbit",
    9940: "ovis aries|sheep|ovine",
    9796: "equus caballus|horse|equine",
    9544: "macaca mulatta|rhesus|macaque",
    9598: "pan troglodytes|chimpanzee",
    10141: "cavia porcellus|guinea pig",
    4530: "oryza sativa|rice",
    4577: "zea mays|maize",
    562: "escherichia coli|e. coli",
}
_STRAINS = {4932: 559292, 284812: 4896, 511145: 562, 83333: 562, 39947: 4530}
_BY_WORD = {word: taxon for taxon, words in _ORGANISMS.items() for word in words.split("|")}
_WORDS = re.compile(rf"\b({'|'.join(map(re.escape, sorted(_BY_WORD, key=len, reverse=True)))})s?\b")
_TAXON_TYPE = re.compile(r"(?:(?:ncbi ?)?tax(?:on|id|onomy)?[:_ ])?(\d{3,7})")


def organism_of(concept_type: str) -> int:
    """The taxon that a type such as "NCBITaxon:10090" or "mouse" is, or 0."""
    key = concept_type.casefold()
    taxon = int(found[1]) if (found := _TAXON_TYPE.fullmatch(key)) else _BY_WORD.get(key, 0)
    taxon = _STRAINS.get(taxon, taxon)
    return taxon if taxon in _ORGANISMS else 0


def organisms_in(text: str) -> Counter[int]:
    """How often the text names each taxon, in the order in which it first does."""
    return Counter(map(_BY_WORD.__getitem__, _WORDS.findall(text.lower())))


def scientific_name(word: str) -> str:
    """What a lower-case word such as "mice" or "drosophila" usually means in a paper, or ""."""
    found = _WORDS.fullmatch(word)
    return _ORGANISMS[_BY_WORD[found[1]]].partition("|")[0] if found else ""
