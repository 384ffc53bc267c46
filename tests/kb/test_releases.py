"""Vocabularies that come as several files."""

import gzip
import tarfile

import pytest

from spacy_genbioel import InputError, load_vocabulary
from spacy_genbioel.kb.building import build_vocabulary
from spacy_genbioel.kb.loading import files_of

from ..helpers import write
from .reading import kinds, read, tabbed, write_all


def atom(cui, name, source="MSH", kind="ET", status="S|L|VO|S|N", code="D1", aui="A0"):
    return f"{cui}|ENG|{status}|{aui}||||{source}|{kind}|{code}|{name}|0|N||\n"


def relation(first, name, second, source="MSH", attribute="", suppress="N"):
    return f"{first}||CUI|{name}|{second}||CUI|{attribute}|R||{source}|{source}|||{suppress}||\n"


UMLS = {
    "META/MRCONSO.RRF": atom("C1", "Sjögren's", "CHV", "PT", "P|L|PF|S|Y", "NOCODE")
    + atom("C2", "Disease", kind="MH", code="D2", aui="A2")
    + atom("C1", "Sjögren Syndrome", kind="MH")
    + atom("C1", "SjS", "HPO", "AB", code="HPO:1")
    + atom("C3", "Sicca", "CHV", code="3", aui="A3"),
    "META/MRRANK.RRF": "0300|MSH|MH|N|\n0100|CHV|PT|N|\n",
    "META/MRREL.RRF": relation("C1", "PAR", "C2")
    + relation("C2", "CHD", "C1")
    + relation("C1", "PAR", "C3", "CHV")
    + relation("C2", "PAR", "C3", suppress="O"),
    "META/MRCUI.RRF": "C8|2020AA|SY|||C9|Y|\nC9|2021AA|SY|||C1|Y|\nC7|2021AA|RO|||C1|Y|\n",
}
OMOP = {
    "CONCEPT.csv": tabbed(
        "concept_id ~ concept_name ~ domain_id ~ vocabulary_id ~ concept_code ~ invalid_reason",
        "1 ~ Gout ~ Condition ~ SNOMED ~ 90 ~",
        "2 ~ Arthritis ~ Condition ~ SNOMED ~ 91 ~",
        "3 ~ Gout NOS ~ Condition ~ SNOMED ~ 92 ~ U",
        "4 ~ Joint pain ~ Condition ~ MedDRA ~ 93 ~",
    ),
    "CONCEPT_SYNONYM.csv": tabbed("concept_id ~ concept_synonym_name", '1 ~ "Hot" toe', "1 ~ Gout", "3 ~ Old gout"),
    "CONCEPT_RELATIONSHIP.csv": tabbed(
        "concept_id_1 ~ concept_id_2 ~ relationship_id ~ invalid_reason",
        "1 ~ 2 ~ Is a ~",
        "2 ~ 1 ~ Subsumes ~",
        "1 ~ 4 ~ Is a ~ D",
        "3 ~ 1 ~ Concept replaced by ~",
    ),
    "CONCEPT_ANCESTOR.csv": tabbed(
        "ancestor_concept_id ~ descendant_concept_id ~ min_levels_of_separation", "4 ~ 2 ~ 1", "4 ~ 1 ~ 2", "1 ~ 1 ~ 0"
    ),
}
FSN, SYNONYM, PREFERRED = "900000000000003001", "900000000000013009", "900000000000548007"
DESCRIPTION = "id ~ Effective Time ~ active ~ Concept Id ~ typeId ~ term"
DESCRIPTIONS = "Snapshot/Terminology/sct2_Description_Snapshot-en_INT_2026.txt"
SNOMED = {
    DESCRIPTIONS: tabbed(
        DESCRIPTION,
        f"1 ~ 2002 ~ 1 ~ 100 ~ {FSN} ~ Edema (swelling) of foot (finding)",
        f"2 ~ 2002 ~ 1 ~ 100 ~ {SYNONYM} ~ Foot oedema",
        f"3 ~ 2002 ~ 1 ~ 100 ~ {SYNONYM} ~ Foot edema",
        f"4 ~ 2002 ~ 1 ~ 200 ~ {FSN} ~ Edema (finding)",
        f"5 ~ 2002 ~ 1 ~ 300 ~ {FSN} ~ Dropsy of foot (finding)",
    ),
    "Snapshot/Terminology/sct2_Concept_Snapshot_INT_2026.txt": tabbed("id ~ effectiveTime ~ active", "300 ~ 2009 ~ 0"),
    "Snapshot/Terminology/sct2_TextDefinition_Snapshot-en_INT_2026.txt": tabbed(
        DESCRIPTION, "9 ~ 2002 ~ 1 ~ 100 ~ 900000000000550004 ~ A swollen foot."
    ),
    "Snapshot/Terminology/sct2_Relationship_Snapshot_INT_2026.txt": tabbed(
        "id ~ effectiveTime ~ active ~ sourceId ~ destinationId ~ typeId",
        "1 ~ 2002 ~ 1 ~ 100 ~ 200 ~ 116680003",
        "2 ~ 2009 ~ 0 ~ 200 ~ 100 ~ 116680003",
        "3 ~ 2002 ~ 1 ~ 200 ~ 100 ~ 363698007",
    ),
    "Snapshot/Refset/Language/der2_cRefset_LanguageSnapshot-en_INT_2026.txt": tabbed(
        "id ~ effectiveTime ~ active ~ refsetId ~ referencedComponentId ~ acceptabilityId",
        f"a ~ 2002 ~ 1 ~ 900000000000508004 ~ 2 ~ {PREFERRED}",
        f"b ~ 2002 ~ 1 ~ 900000000000509007 ~ 1 ~ {PREFERRED}",
        f"c ~ 2002 ~ 1 ~ 900000000000509007 ~ 3 ~ {PREFERRED}",
    ),
    "Snapshot/Refset/Content/der2_cRefset_AssociationSnapshot_INT_2026.txt": tabbed(
        "id ~ effectiveTime ~ active ~ refsetId ~ referencedComponentId ~ targetComponentId",
        "a ~ 2009 ~ 1 ~ 900000000000527005 ~ 300 ~ 100",
    ),
}


def dump(*rows):
    return "".join("\t|\t".join(row.split("~")) + "\t|\n" for row in rows)


TAXONOMY = {
    "merged.dmp": dump("8~5"),
    "names.dmp": dump(
        "1~root~~scientific name",
        "5~house mouse~~genbank common name",
        "5~Mus musculus Linnaeus, 1758~~authority",
        "5~Mus musculus~~scientific name",
        "5~nude mice~~includes",
    ),
    "nodes.dmp": dump("1~1~no rank~~8", "5~1~species~MM~2"),
}


@pytest.mark.parametrize("files", [UMLS, OMOP, SNOMED, TAXONOMY], ids=["umls", "omop", "snomed", "taxonomy"])
def test_every_file_that_is_read_is_listed(tmp_path, files):
    write_all(tmp_path, files | {"readme.txt": "hello"})
    for given in (tmp_path, tmp_path / next(iter(files))):
        assert {file.resolve() for file in files_of(given)} == {(tmp_path / name).resolve() for name in files}
        assert read(given) == read(tmp_path)


def test_umls_ranks_kinds_and_parents(tmp_path):
    concepts = read(write_all(tmp_path, UMLS))
    first = concepts["C1"]
    assert list(kinds(first).items()) == [
        ("Sjögren Syndrome", "preferred"),
        ("Sjögren's", "exact"),
        ("SjS", "abbreviation"),
    ]
    assert (first.parents, first.xrefs, first.alt_ids) == (("C2", "C3"), ("MSH:D1", "HPO:1"), ("C8", "C9"))
    assert concepts["C2"].parents == ()
    assert read(tmp_path, sources=("MSH",))["C1"].parents == ("C2",)


def test_umls_parents_from_mrhier(tmp_path):
    write_all(tmp_path, {"MRCONSO.RRF": UMLS["META/MRCONSO.RRF"], "MRHIER.RRF": "C1|A0|1|A2|MSH||A3.A2|||\n"})
    assert read(tmp_path)["C1"].parents == ("C2",)


def test_umls_parts_may_be_cut_anywhere(tmp_path):
    whole = read(write_all(tmp_path, UMLS))
    table = tmp_path / "META/MRCONSO.RRF"
    data = table.read_bytes()
    table.unlink()
    parts = [table.with_name(f"MRCONSO.RRF.a{letter}.gz") for letter in "abc"]
    for cut in range(1, 70):
        for part, content in zip(parts, (data[:cut], data[cut : cut + 7], data[cut + 7 :]), strict=True):
            part.write_bytes(gzip.compress(content))
        assert read(tmp_path) == read(parts[0]) == whole
    parts[1].unlink()
    with pytest.raises(InputError, match=r"part \.ab is missing"):
        read(tmp_path)


def test_rxnorm(tmp_path):
    def drug(rxcui, name, source, kind):
        return atom(rxcui, name, source, kind, "||||", rxcui)

    names = [("7", "ZORBOL HCL", "MTHSPL", "SU"), ("7", "ZORBol", "RXNORM", "TMSY"), ("7", "zorbol", "RXNORM", "IN")]
    files = {
        "rrf/RXNCONSO.RRF": "".join(drug(*name) for name in (*names, ("8", "Zorbex", "RXNORM", "BN"))),
        "rrf/RXNSTY.RRF": "7|T121|A1|Pharmacologic Substance||4096|\n",
        "rrf/RXNREL.RRF": relation("8", "RB", "7", "RXNORM", "has_tradename")
        + relation("7", "RN", "8", "RXNORM", "tradename_of"),
    }
    ingredient, brand = read(write_all(tmp_path, files)).values()
    assert (ingredient.canonical_name, ingredient.types, ingredient.parents) == ("zorbol", ("T121",), ())
    assert brand.parents == ("7",)


def test_omop(tmp_path, capsys):
    kb = load_vocabulary(write_all(tmp_path, OMOP))
    assert "retired rows: 1" in capsys.readouterr().err
    gout = kb["3"]
    assert (gout.id, gout.names, gout.types) == ("1", ("Gout", '"Hot" toe'), ("Condition",))
    assert (gout.parents, gout.xrefs, kb.ancestors("1")) == (("2",), ("SNOMED:90",), {"2", "4"})
    assert list(read(tmp_path, sources=("SNOMED",))) == ["1", "2"]
    assert list(read(tmp_path, id_column="concept_code")) == ["90", "91", "93"]
    assert "tables that refer to concept_id" in capsys.readouterr().err


def test_snomed(tmp_path, capsys):
    write_all(tmp_path, SNOMED | {DESCRIPTIONS.replace("Snapshot", "Full"): "not read"})
    foot, edema = read(tmp_path).values()
    assert "retired concepts: 1" in capsys.readouterr().err
    assert foot.names == ("Foot edema", "Foot oedema", "Edema (swelling) of foot")
    assert (foot.types, foot.parents, foot.alt_ids) == (("finding",), ("200",), ("300",))
    assert (foot.definition, edema.names, edema.parents) == ("A swollen foot.", ("Edema",), ())


def test_snomed_with_a_national_extension(tmp_path):
    extension = {
        "sct2_Description_Snapshot-es_XX_2026.txt": tabbed(
            DESCRIPTION, f"7 ~ 2020 ~ 1 ~ 100 ~ {SYNONYM} ~ Pie hinchado"
        ),
        "der2_cRefset_LanguageSnapshot-es_XX_2026.txt": tabbed(
            "id ~ effectiveTime ~ active ~ refsetId ~ referencedComponentId ~ acceptabilityId",
            f"z ~ 2020 ~ 1 ~ 450828004 ~ 7 ~ {PREFERRED}",
        ),
    }
    write_all(tmp_path / "international", SNOMED)
    write_all(tmp_path / "national", extension)
    assert read(tmp_path)["100"].names[:2] == ("Pie hinchado", "Foot edema")


def test_taxonomy_loose_or_packed(tmp_path):
    concepts = read(write_all(tmp_path, TAXONOMY))
    root, mouse = concepts.values()
    assert list(kinds(mouse).items()) == [
        ("Mus musculus", "preferred"),
        ("house mouse", "exact"),
        ("nude mice", "narrow"),
    ]
    assert (mouse.all_ids, mouse.types) == (("NCBITaxon:5", "NCBITaxon:8"), ("species",))
    assert (mouse.parents, root.parents) == (("NCBITaxon:1",), ())
    with tarfile.open(packed := tmp_path / "taxdump.tar.gz", "w:gz") as archive:
        for name in TAXONOMY:
            archive.add(tmp_path / name, name)
    assert read(packed) == concepts
    packed.write_bytes(packed.read_bytes()[:-60])
    with pytest.raises(InputError, match=r"taxdump.tar.gz.*cut short"):
        read(packed)


def test_mesh_from_nlms_two_files(tmp_path):
    def concept(number, relation, *terms):
        ends = f"<Concept1UI>M0</Concept1UI><Concept2UI>M{number}</Concept2UI>"
        listed = "".join(f'<Term LexicalTag="{tag}"><String>{name}</String></Term>' for name, tag in terms)
        return (
            f'<Concept PreferredConceptYN="{"N" if number else "Y"}"><ConceptUI>M{number}</ConceptUI>'
            f"<RegistryNumber>{number + 10}-11-1</RegistryNumber><ConceptRelationList>"
            f'<ConceptRelation RelationName="{relation}">{ends}</ConceptRelation></ConceptRelationList>'
            f"<TermList>{listed}</TermList></Concept>"
        )

    def descriptor(number, name, places, concepts=""):
        numbers = "".join(f"<TreeNumber>{place}</TreeNumber>" for place in places)
        return (
            f"<DescriptorRecord><DescriptorUI>D{number}</DescriptorUI><DescriptorName><String>{name}</String>"
            f"</DescriptorName><TreeNumberList>{numbers}</TreeNumberList><ConceptList>{concepts}</ConceptList>"
            "</DescriptorRecord>"
        )

    concepts = (
        concept(0, "NRW", ("Zorbol", "NON"), ("Zorbolum", "NON"), ("ZBL", "ABB"))
        + concept(1, "NRW", ("Zorbex", "TRD"))
        + concept(2, "BRD", ("Zorboids", "NON"))
        + concept(3, "REL", ("Zorbate", "NON"))
    )
    records = descriptor(1, "Zorbol", ["D02.1", "D03.5"], concepts) + descriptor(2, "Alcohols", ["D02"])
    descriptors = tmp_path / "desc2026.gz"
    descriptors.write_bytes(gzip.compress(f"<Set>{records}{descriptor(3, 'Rings', ['D03'])}</Set>".encode()))
    supplement = """<Set><SupplementalRecord SCRClass="1"><SupplementalRecordUI>C1</SupplementalRecordUI>
    <SupplementalRecordName><String>methylzorbol</String></SupplementalRecordName><HeadingMappedToList><HeadingMappedTo>
    <DescriptorReferredTo><DescriptorUI>*D1</DescriptorUI></DescriptorReferredTo></HeadingMappedTo></HeadingMappedToList>
    </SupplementalRecord></Set>"""
    kb = build_vocabulary([descriptors, write(tmp_path / "supp2026.xml", supplement)])
    assert kb["D1"].kinds == ("preferred", "exact", "abbreviation", "narrow", "broad", "related")
    assert (kb["D1"].xrefs, kb["C1"].types, kb.ancestors("C1")) == (("CAS:10-11-1",), ("D",), {"D1", "D2", "D3"})


@pytest.mark.parametrize(
    "files, message",
    [
        ({"notes.txt": "hello"}, "holds neither a compiled vocabulary.*MRCONSO.*CONCEPT.csv"),
        (OMOP | TAXONOMY, "holds both OMOP's CONCEPT.csv and NCBI's names.dmp"),
        ({DESCRIPTIONS.replace("Snapshot", "Delta"): SNOMED[DESCRIPTIONS]}, "only a Delta release"),
        (UMLS | {"META/MRREL.RRF": "C1||CUI|CHD\n"}, "MRREL.RRF, line 1: expected 16 fields"),
        (TAXONOMY | {"nodes.dmp": "1,1\n"}, "nodes.dmp, line 1: expected a taxon's number"),
    ],
)
def test_folders_that_cannot_be_read_say_why(tmp_path, files, message):
    with pytest.raises(InputError, match=message):
        load_vocabulary(write_all(tmp_path, files))
