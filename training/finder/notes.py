"""Notes and lists that are made by rule. Every corpus that the finder may learn from is of papers."""

from collections.abc import Callable, Iterable
from random import Random

from spacy_genbioel import Concept
from spacy_genbioel.corpora.document import Annotation, Document
from spacy_genbioel.kb.normalize import loosen, normalize
from spacy_genbioel.train.wording import Rewording, reshaped

from ..made_mentions import misspelt, names_unlike

Phrase = tuple[str, str]  # with its concept's id, or "" if it names none
Phrases = Callable[[Random], Phrase]


def _options(text: str) -> list[str]:
    return text.replace("\n", "|").replace("    ", "").split("|")


_HEADINGS = _options(
    """History|Exam|Assessment|Impression|Problems|Findings|Skin|Neuro|Eyes|Ears|Chest|Abdomen|Limbs|Head and neck|Heart
    Mouth|General|Back|Review of systems|Past history|Diagnosis|Medication|Plan|Imaging|Face|Hands"""
)
_OPENINGS = _options(
    """she has|he had|there is|there was|history of|presents with|referred for|admitted with|known|no|denies|without
    no evidence of|negative for|possible|concern for|notable for|mother has|father with|complains of|also|and|has|with
    consistent with|diagnosed with|shows|we found|on|started|treated for|due to|status post
    the patient developed|a|an|h/o|s/p|c/o|r/o|c/w|w/|hx of|+"""
)
_QUALIFIERS = _options(
    """mild|mildly|severe|moderate|slight|slightly|marked|bilateral|left|right|L|R|some|significant|very|somewhat|subtle
    occasional|apparent|new|worsening|ongoing|longstanding|stable|probable|relative|minimal|several|two|one"""
)
_ENDINGS = _options(
    """bilaterally|on the left|on the right|noted|present|was seen|since birth|since age 3|for two weeks|at night|today
    on exam|in 2019|(resolved)|(mild)|x 2|as before|last year|20 mg daily|10mg|at rest|which is improving|is absent
    was ruled out|but otherwise well|after a fall|in childhood|on both sides|appearance|(2 cm)|that needs follow-up
    s/p surgery|w/o change|x3 days|since 6 mo|(dx 2015)"""
)
_REMARKS = _options(
    """seen in clinic today|doing well|all results were positive|follow up in six months|not examined|unremarkable
    alert and active|in no distress|within normal limits|lives with her parents|born at term|tests are pending
    this may lead to delay|see the note above|unable to assess|otherwise normal|no change|none|asleep during the visit
    walks and runs well|eats a regular diet|vital signs stable|weight 14 kg|height 96 cm|will return next week
    good tone and strength|moves all limbs|smiles and makes eye contact|soft and not tender|clear on both sides
    regular rate and rhythm|warm and well perfused|age appropriate|speaks in full sentences|family was counselled"""
)
_PLAIN_STATEMENTS = _options(
    """{}|{}|{}|normal {}|normal {}|{} normal|{} is intact|{} not seen|{} length 6.5 cm|{} appears well formed|on the {}
    {} was discussed|left {}|typical {}|symmetric {}|{} in normal position|over the right {}"""
)
_GENERIC_WORDS = set("disease disorder syndrome sign symptom muscle bone cell chronic recurrent of the".split())
_SEPARATORS = (
    [", "] * 5 + [". "] * 4 + ["; ", "; ", "\n", "\n- ", " and ", " and ", " with ", " or ", " for ", " after "]
)


def _shortened(name: str, rng: Random) -> str:
    """Less one word, as "calf hypertrophy" is, or "Babinski"."""
    words = name.split()
    if len(words) > 2 or (len(words) == 2 and words[1] in _GENERIC_WORDS):
        generic = [place for place, word in enumerate(words) if word in _GENERIC_WORDS]
        del words[rng.choice(generic or range(len(words) - 1))]
    return " ".join(words)


def phrases_of(concepts: list[Concept], other_names: list[Phrase]) -> Phrases:
    """The concepts' names, as they are or reworded, their short forms, and `other_names` for them."""
    reword = Rewording([name.lower() for name in one.names] for one in concepts[:8000])
    edits = [lambda name, _: name] * 7 + [reshaped, reshaped, reword, reword, reword, _shortened, _shortened, misspelt]
    short_forms = [
        (name, one.id)
        for one in concepts
        for name in one.names
        if name.isupper() and name.isalpha() and 1 < len(name) < 6
    ]

    owners = {loosen(normalize(name)): one.id for one in concepts for name in one.names}  # an edit may make another's

    def phrase(rng: Random) -> Phrase:
        for listed, share in ((other_names, 0.22), (short_forms, min(0.1, len(short_forms) / 200))):
            if listed and rng.random() < share:
                return rng.choice(listed)
        concept = rng.choice(concepts)
        name = rng.choice([concept.names[0], rng.choice(concept.names)])
        is_symbol = any(word[1:] != word[1:].lower() for word in name.split())
        edited = name if is_symbol else rng.choice(edits)(name.lower(), rng)
        return edited if owners.get(loosen(normalize(edited)), concept.id) == concept.id else name, concept.id

    return phrase


def less_some_names(concepts: Iterable[Concept], rng: Random) -> tuple[list[Concept], list[Phrase]]:
    """The concepts, a third of them without one of their synonyms, and those synonyms."""
    kept, others = [], []
    for concept in concepts:
        name = rng.choice(concept.names)
        names = names_unlike(concept, name)
        is_taken = names and name.count(" ") < 4 and "," not in name and not name.isupper() and rng.random() < 1 / 3
        kept.append(Concept(concept.id, names if is_taken else concept.names, parents=concept.parents))
        others += [(name.lower(), concept.id)] if is_taken else []
    return kept, others


def _coordination(by_head: dict[str, list[Phrase]], rng: Random) -> list[Phrase]:
    """ "short and broad thumb", or "cleft lip and palate": the text, and the part of it that stands alone."""
    shared = rng.choice(list(by_head))
    (one, one_id), (other, other_id) = rng.sample(by_head[shared], 2)
    link = rng.choice((" and ", " and ", " or ", ", ") if shared[0] == " " else (" and ", " and ", " or ", "/"))
    if shared[0] == " ":
        return [(one.removesuffix(shared) + link + other, one_id), (other, other_id)]
    return [(one + link + other.removeprefix(shared), other_id), (one, one_id)]


def _sharing(concepts: Iterable[Concept]) -> dict[str, list[Phrase]]:
    """Names by what follows their first word, and by what precedes their last."""
    groups: dict[str, list[Phrase]] = {}
    for concept in concepts:
        name = concept.names[0].lower()
        if 1 <= name.count(" ") <= 3 and name.replace(" ", "").isalpha():
            for shared in (name[name.index(" ") :], name[: name.rindex(" ") + 1]):
                groups.setdefault(shared, []).append((name, concept.id))
    return {shared: own for shared, own in groups.items() if len(own) > 1}


def notes(concepts: list[Concept], phrase: Phrases, strangers: list[str], count: int, rng: Random) -> list[Document]:
    """`strangers` are phrases of another kind than the vocabulary's."""
    documents, by_head = [], _sharing(concepts)
    topics = [shared for shared in by_head if shared.count(" ") == 1 and shared[1:] in strangers]
    for number in range(count):
        text, found, separator, topic = "", [], ". ", ""
        if rng.random() < min(0.3, len(topics) / 100):
            topic = rng.choice(topics)
            text = f"{rng.choice((str.upper, str.title))(topic[1:])}: "
        elif rng.random() < 0.4:
            text = rng.choice((str.upper, str))(rng.choice(_HEADINGS)) + rng.choice((": ", ": ", ":\n"))
        for _ in range(rng.choice((1, 1, 2, 3, 4, 6))):
            kind, before, after, parts = rng.random(), "", "", []
            if kind < 0.13:
                clause = rng.choice(_REMARKS)
            elif kind < 0.36:
                stranger = rng.choice(strangers)
                clause, parts = rng.choice(_PLAIN_STATEMENTS).format(stranger), [(stranger, "")]
            else:
                parts = _coordination(by_head, rng) if kind < 0.42 and by_head else [phrase(rng)]
                if topic and rng.random() < 0.6:  # the heading may stand for the last word
                    name, concept_id = rng.choice(by_head[topic])
                    parts = [(name.removesuffix(topic * (rng.random() < 0.4)), concept_id)]
                before = "".join(f"{rng.choice(words)} " for words in (_OPENINGS, _QUALIFIERS) if rng.random() < 0.3)
                after = f" {rng.choice(_ENDINGS)}" * (rng.random() < 0.3)
                words = parts[0][0].split()
                if len(parts) == 1 and len(words) > 1 and rng.random() < 0.06:
                    words.insert(rng.randrange(1, len(words)), rng.choice(("left", "right", "is", "are", "slightly")))
                    parts = [(" ".join(words), parts[0][1])]
                clause = before + parts[0][0] + after
            for part, concept_id in parts:
                start = len(text) + clause.index(part, len(before))
                found.append(Annotation(start, start + len(part), ids=(concept_id,) if concept_id else ()))
            is_opening = separator[0] in ".\n" and rng.random() < 0.7
            separator = rng.choice(_SEPARATORS)
            text += (clause[0].upper() + clause[1:] if is_opening else clause) + separator
        text = text.removesuffix(separator) + rng.choice(("", "."))
        documents.append(Document(str(number), text.upper() if rng.random() < 0.03 and text.isascii() else text, found))
    return documents


def spliced(documents: list[Document], phrase_for: Callable[[Annotation], Phrases], rng: Random) -> list[Document]:
    """The texts, with another vocabulary's phrases where their mentions stood."""
    made = []
    for document in documents:
        text, found, done = "", [], 0
        for note in sorted(document.annotations, key=lambda note: note.start):
            if note.start >= done:
                text, (wording, concept_id), done = (
                    text + document.text[done : note.start],
                    phrase_for(note)(rng),
                    note.end,
                )
                found.append(Annotation(len(text), len(text) + len(wording), note.label, (concept_id,)))
                text += wording
        made.append(Document(document.id, text + document.text[done:], found))
    return made


def described_parts(qualities: list[Concept], parts: list[Concept], rng: Random) -> tuple[list[Concept], list[Phrase]]:
    """Concepts such as "broad thumb", as phenotypes and findings are built, and wordings that are not their names."""
    concepts, others = [], []
    for part in parts:
        for quality in rng.sample(qualities, rng.randrange(2, 12)):
            wordings = [f"{one} {other}".lower() for one in quality.names[:3] for other in part.names[:3]]
            named, concept_id = [wordings[0], *rng.sample(wordings, len(wordings) // 4)], f"{quality.id} {part.id}"
            if rng.random() < 0.9:
                concepts.append(Concept(concept_id, tuple(dict.fromkeys(named))))
            turned = f"{part.names[0]} {rng.choice(('', 'is ', 'appears '))}{quality.names[0]}"
            others += [(one, concept_id) for one in (rng.choice(wordings), turned)]
    return concepts, others
