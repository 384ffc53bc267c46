"""The organisms that a text names, for vocabularies whose types are species, as those of genes are."""

import re
from collections import Counter

HUMAN = 9606
# NCBI's taxon number, then the words for it. A type can be the number or one of the words.
_ORGANISMS = {
    HUMAN: "homo sapiens|human|patient|women|men|children|people|volunteer",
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
# Much-used cell lines, which tell the species where a text does not. Their hyphens are optional.
_CELL_LINES = {
    HUMAN: """hela hek-293 hek-293t 293t hep-g2 hep-3b huh-7 smmc-7721 mcf-7 mcf-10a mda-mb t-47d sk-br-3 bt-474 a-549
        h460 h1299 h1975 beas-2b hct-116 ht-29 caco-2 sw-480 sw-620 dld-1 lovo rko sgc-7901 mkn-45 panc-1 bxpc-3 aspc-1
        pc-3 lncap du-145 skov-3 ovcar-3 a2780 siha u-87 u-87mg u-251 sh-sy5y u-2os saos-2 mg-63 ht-1080 a375 a431
        hacat jurkat k-562 hl-60 thp-1 u-937 raji huvec arpe-19 lx-2 imr-90 wi-38 mrc-5 hesc hipsc hmsc""",
    10090: """3t3 nih-3t3 3t3-l1 raw-264 c2c12 mef mesc b16 b16-f10 4t1 ct-26 mc-38 neuro-2a n2a ht-22 bv-2 mc3t3 atdc5
        min-6 ba/f3 l-929 j774 hepa-1 aml-12 hl-1 nmumg c3h10t1 bmdm""",
    10116: "pc-12 h9c2 ins-1 ins-1e iec-6 iec-18 nrk nrk-52e rbl-2h3 a7r5 gh3 ar42j hsc-t6 nrvm",
}
_STRAINS = {4932: 559292, 284812: 4896, 511145: 562, 83333: 562, 39947: 4530}
_BY_WORD = {word: taxon for taxon, words in _ORGANISMS.items() for word in words.split("|")}
_WORDS = re.compile(rf"\b({'|'.join(map(re.escape, sorted(_BY_WORD, key=len, reverse=True)))})s?\b")
_BY_LINE = {line: taxon for taxon, lines in _CELL_LINES.items() for line in lines.split()}
_BY_SIGN = _BY_WORD | {line.replace("-", ""): taxon for line, taxon in _BY_LINE.items()}
_LINES = "|".join(sorted(_BY_LINE, key=len, reverse=True)).replace("-", "-?")
# Animals without an immune system are there to grow human cells.
_HOSTS = (
    r"(?:xenograft|nude|athymic|scid|nsg|immunodeficient|immunocompromised)(?:[ /-]\w{1,20})?? (?:mice|mouse|rat)"
    r"|(?:mouse |murine )?xenograft(?:ed)?"
)
_SIGNS = re.compile(rf"\b(?:{_HOSTS}|({_LINES}))s?\b|{_WORDS.pattern}")
_CLINICAL = re.compile(
    r"(?:cancer|tumou?r|oma|leuka?emia) (?:stem )?(?:cell|tissue|sample|specimen)|cell line|prognos|biops|cohort"
)
_TAXON_TYPE = re.compile(r"(?:(?:ncbi ?)?tax(?:on|id|onomy)?[:_ ])?(\d{3,7})")


def organism_of(concept_type: str) -> int:
    """The taxon that a type such as "NCBITaxon:10090" or "mouse" is, or 0."""
    key = concept_type.casefold()
    taxon = int(found[1]) if (found := _TAXON_TYPE.fullmatch(key)) else _BY_WORD.get(key, 0)
    taxon = _STRAINS.get(taxon, taxon)
    return taxon if taxon in _ORGANISMS else 0


def organisms_in(text: str) -> Counter[int]:
    """How often the text names or implies each taxon, in the order in which it first does."""
    signs = _SIGNS.findall(text.lower())
    return Counter(_BY_SIGN.get(line.replace("-", "") or word, HUMAN) for line, word in signs)


def clinical_signs(text: str) -> int:
    """Papers on tumours and patients' samples seldom say that these are human."""
    return len(_CLINICAL.findall(text.lower()))


def scientific_name(word: str) -> str:
    """What a lower-case word such as "mice" or "drosophila" usually means in a paper, or ""."""
    found = _WORDS.fullmatch(word)
    return _ORGANISMS[_BY_WORD[found[1]]].partition("|")[0] if found else ""
