"""The default model on small vocabularies that it has never seen."""

import re
from functools import cache

import pytest

from spacy_genbioel import Concept, Linker, Mention
from spacy_genbioel.linking.model import Model

model = cache(Model.open)


def ids(kb, *mentions):
    return [link.id for link in Linker.load(kb, model()).link(mentions)]


def ids_in(kb, text, pattern, label=""):
    spans = [(*found.span(), label) for found in re.finditer(pattern, text)]
    return [link.id for link in Linker.load(kb, model()).link_spans(text, spans)]


def test_a_concepts_own_name_outranks_anothers_related_synonym_and_its_children():
    kb = [
        Concept("ring", ("beta-D-galactopyranose", "galactose"), parents=("sugar",), kinds=("preferred", "related")),
        Concept("sugar", ("galactose",)),
        Concept("rib", ("rib",)),
        Concept("true rib", ("true rib", "rib"), parents=("rib",), kinds=("preferred", "broad")),
    ]
    assert ids(kb, "galactose", "ribs") == ["sugar", "rib"]


def test_exact_names_get_probabilities_of_their_own():
    kb = [Concept("1", ("hydronephrosis", "swelling"), kinds=("preferred", "broad"))]
    own, broad = Linker.load(kb, model()).link(["hydronephrosis", "swelling"])
    assert 0.9 < own[0].score < 1 and broad[0].score < own[0].score - 0.02


GENES = [
    Concept(f"{symbol} {taxon}", (symbol, name), types=(f"NCBITaxon:{taxon}",))
    for symbols, name in (
        (("sox9a", "Sox9", "SOX9"), "SRY-box transcription factor 9"),
        (("lepa", "Lep", "LEP"), "leptin"),
    )
    for symbol, taxon in zip(symbols, (7955, 10090, 9606), strict=True)
]


@pytest.mark.parametrize(
    "text, expected",
    [
        ("Obese mice were studied. Serum leptin rose in these mice.", "Lep 10090"),
        ("In zebrafish larvae, leptin controls growth.", "lepa 7955"),
        ("Serum leptin rose after the diet.", "LEP 9606"),
        ("In 3T3-L1 cells, insulin raised leptin.", "Lep 10090"),
        ("Silencing leptin slowed breast cancer cells, and their xenografts in nude mice.", "LEP 9606"),
    ],
)
def test_a_gene_goes_to_the_species_of_its_text_and_else_to_human(text, expected):
    [link] = Linker.load(GENES, model()).link_spans(text, [(*re.search("leptin", text).span(), "GENE")])
    assert link[0].id == expected


def test_a_short_form_follows_its_nearest_definition():
    text = (
        "RA came first. Rheumatoid arthritis (RA) hurts; RA flares. The right atrium (RA) was large; RA pressure rose."
    )
    kb = {"joint": "rheumatoid arthritis", "heart": "right atrium"}
    assert ids_in(kb, text, "RA") == ["joint"] * 3 + ["heart"] * 2


def test_an_undefined_short_form_goes_by_its_document():
    kb = {"valve": ["mitral stenosis", "MS"], "nerve": ["multiple sclerosis", "MS"]}
    linker = Linker.load(kb, model())
    texts = ["The mitral valve showed stenosis, and MS was confirmed.", "Multiple plaques of sclerosis suggested MS."]
    links = [linker.link_spans(text, [(*re.search("MS", text).span(), "")])[0] for text in texts]
    assert [link[0].id for link in links] == ["valve", "nerve"]


def test_a_list_of_ingredients_defines_nothing():
    text = "Cells sat in minimal growth buffer (Mg2+, 1 mM). Mg2+ then rose."
    assert ids_in({"mg": "magnesium(2+)", "buffer": "growth buffer"}, text, r"Mg2\+") == ["mg", "mg"]


def test_an_abbreviated_genus_follows_the_text():
    kb = {"1": "Bacillus subtilis", "2": "Candida albicans", "3": "Carex albicans", "4": "Betula albicans"}
    assert ids_in(kb, "Candida species, such as C. albicans, outgrew B. subtilis.", r"[BC]\. \w+") == ["2", "1"]


def test_opposites_and_look_alikes_are_declined():
    names = ["Hypermagnesemia", "Decreased muscle tone", "Left ventricular failure", "Spinocerebellar ataxia type 6"]
    kb = dict(enumerate([*names, "Headache with aura", "Infectious colitis", "Clomipramine"]))
    texts = ["hypomagnesemia", "increased muscle tone", "right ventricular failure", "spinocerebellar ataxia type 7"]
    assert ids(kb, *texts, "headache without aura", "non-infectious colitis", "clomiphene") == [None] * 7


def test_word_forms():
    forms = {
        "flagella": "flagellum", "bronchi": "bronchus", "cortices": "cortex", "nucleolar": "nucleolus",
        "ribosomal": "ribosome", "oesophagus": "esophagus", "Cu2+": "copper(2+)", "Lys": "lysine", "teeth": "tooth",
    }  # fmt: skip
    rivals = ["flagellar motor", "bronchiole", "cortisol", "nucleus", "ribosomal subunit", "copper", "lysosome"]
    assert ids({name: name for name in [*rivals, *forms.values()]}, *forms) == list(forms.values())


def test_a_label_is_no_veto():
    kb = [Concept("1", ("hemochromatosis",), types=("disease",)), Concept("2", ("warfarin",), types=("drug",))]
    assert ids(kb, Mention("warfarin", "DISEASE"), Mention("hemochromatosis", "CHEMICAL")) == ["2", "1"]


def test_an_article_or_a_qualifier_does_not_spoil_a_link():
    kb = {"1": "heart attack", "2": "cataract", "3": "tremor", "4": "severe tremor", "5": "A band", "6": "band"}
    texts = ["A heart attack", "the cataracts", "bilateral cataract", "mild tremor", "severe tremor", "A band"]
    assert ids(kb, *texts) == ["1", "2", "2", "3", "4", "5"]


def test_a_number_in_words_and_a_german_letter_for_beta():
    kb = {"1": "HLA class 1", "2": "HLA class 2", "3": "TGF-beta", "4": "Fußpilz", "5": "stage two", "6": "stage 2"}
    assert ids(kb, "HLA class two", "TGF-ß", "Fußpilz", "stage two") == ["2", "3", "4", "5"]


def test_another_code_or_the_opposite_time_is_declined():
    kb = dict(enumerate(["Vitamin K 2 deficiency", "Cytokeratin 14", "Delayed tooth and bone maturation", "Fever"]))
    assert ids(kb, "vitamin K1 deficiency", "cytokeratin 1", "early bone maturation") == [None] * 3


def test_a_gene_is_not_its_disease():
    diseases = {"1": ("familial Mediterranean fever", "FMF"), "2": ("neurofibromatosis 1", "NF1"), "3": ("gout",)}
    kb = [Concept(one, names, types=("disease",)) for one, names in diseases.items()]
    assert ids(kb, Mention("NF1", "GENE"), Mention("NF1", "DISEASE")) == [None, "2"]


def test_a_word_in_capitals_amid_prose_is_not_that_word():
    kb = {"1": ["Cats", "Cat"], "2": "Gout", "3": "Stroke"}
    assert ids_in(kb, "A CAT scan of the head showed no bleeding.", "CAT") == [None]
    assert ids(kb, "GOUT") == ["2"]


def test_typos():
    names = ["Vomiting", "Phlebitis", "Gentamicin", "Cirrhosis", "Fever"]
    assert ids({name: name for name in names}, "vomitting", "flebitis", "gentamycin", "cirhosis") == names[:4]


def test_a_typo_in_a_short_word_finds_its_name_among_many():
    kb = {"1": "Asthma"} | {f"x{number}": f"astma{number} protein" for number in range(200)}
    assert "1" in [one.id for one in Linker.load(kb, model(), k=30).link(["astma"])[0]]


def test_a_word_is_not_its_negation():
    assert ids({"1": "Chest asymmetry", "2": "Fever"}, "chest symmetry", "asymmetry of the chest") == [None, "1"]


def test_another_language_links_by_the_meaning_of_its_cognates(tmp_path):
    names = ["Tumor maligno del testículo", "Trastornos de los leucocitos", "Fractura del hueso", "Úlcera del estómago"]
    names += ["Enfermedad del hígado", "Quemadura de la piel", "Ceguera de ambos ojos", "Cálculo del riñón"]
    linker = Linker.load({name: name for name in names}, model())
    linker.save(tmp_path / "linker")
    for one in (linker, Linker.load(tmp_path / "linker/kb", tmp_path / "linker/model")):
        assert [link[0].id for link in one.link(["leucopenia", "úlceras gástricas"])] == [names[1], names[3]]


SPANISH = [
    "Enfermedad del hígado", "Enfermedad del corazón", "Dolor en el pecho", "Dolor de cabeza", "Quemadura de la piel",
    "Ceguera de ambos ojos", "Cálculo del riñón", "Hipotensión arterial", "Fractura de la pierna izquierda",
]  # fmt: skip


def test_spanish_links_by_everyday_words_that_are_no_cognates():
    links = Linker.load({name: name for name in SPANISH}, model()).link(["trastorno hepático", "dolor torácico"])
    assert [link[0].id for link in links] == ["Enfermedad del hígado", "Dolor en el pecho"]


def test_spanish_opposites_are_declined():
    texts = ["hipertensión arterial", "fractura de la pierna derecha", "fracturas de pierna izquierda"]
    assert ids({name: name for name in SPANISH}, *texts) == [None, None, SPANISH[-1]]


def test_a_spanish_names_last_letter_is_no_conjunction():
    kb = {name: name for name in [*SPANISH, "Deficiencia de vitamina E", "Anomalía del cromosoma Y"]}
    texts = ["deficiencia de vitamina K", "anomalía del cromosoma X", "deficiencias de la vitamina E"]
    assert ids(kb, *texts) == [None, None, "Deficiencia de vitamina E"]


@pytest.mark.parametrize("name", ["Heart Attack", "Headache", "Kidney Stone"])
def test_a_list_of_one_concept_takes_its_plural_and_nothing_else(name):
    assert ids({"1": name}, f"{name.lower()}s", "heart failure", "kidney", "aspirin") == ["1", None, None, None]


def test_a_child_inherits_its_parents_synonyms():
    kb = [
        Concept("stone", ("nephrolithiasis", "kidney stone")),
        Concept("urate", ("urate nephrolithiasis",), parents=("stone",)),
        Concept("cystine", ("cystine nephrolithiasis",), parents=("stone",)),
    ]
    assert ids(kb, "cystine kidney stones", "kidney stones") == ["cystine", "stone"]


def test_a_missing_drug_or_organ_is_not_its_look_alike():
    kb = dict(enumerate(["Prednisolone", "Carboplatin", "Glyburide", "Urethra", "Aspirin", "Warfarin"]))
    assert ids(kb, "prednisone", "cisplatin", "glipizide", "ureter") == [None] * 4
    assert ids(kb, "predisolone", "carboplatine") == ["0", "1"]


def test_a_subtype_that_the_vocabulary_lacks_is_its_disease():
    numbered = [Concept(str(one), (f"Usher syndrome {one}",), parents=("0",)) for one in (1, 2, 3)]
    kb = [Concept("0", ("Usher syndrome",)), *numbered, Concept("9", ("gout",))]
    assert ids(kb, "Usher syndrome 8", "Usher syndrome type 2") == ["0", "2"]
