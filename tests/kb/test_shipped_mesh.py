"""The shipped MeSH, and the rules by which it borrows names."""

from spacy_genbioel import Concept, load_vocabulary
from training.mesh_borrowing import Lender, borrow


def test_it_has_its_tree_and_borrowed_names():
    mesh = load_vocabulary("mesh")
    assert mesh["D003924"].parents == ("D003920",) and "D007674" in mesh.ancestors("D007669")
    assert mesh["C000002"].parents == ("D001561",) and mesh.facts["unknown_parents"] == 0
    assert mesh["D013974"].labels()["Levothyroxine"] == ("exact", "NLM")
    assert mesh["D003924"].labels()["T2DM"] == ("abbreviation", "MONDO")


def test_no_borrowed_name_is_another_concepts_own():
    mesh = load_vocabulary("mesh")
    is_own = mesh.synonym_sources == 0
    assert not set(mesh.synonym_names[~is_own].tolist()) & set(mesh.synonym_names[is_own].tolist())


def test_only_equivalent_terms_lend():
    mesh = [
        Concept("D1", ("Liver Diseases", "Hepatopathy")),
        Concept("D2", ("Gout",)),
        Concept("C3", ("Zorb Syndrome",)),
    ]
    terms = [
        (Concept("X:1", ("liver disease", "hepatic disorder", "gouts", "disease", "HPD", "liver disease NOS")), ["D1"]),
        (Concept("X:2", ("fatty liver", "hepatopathy")), ["D1"]),
        (Concept("X:3", ("podagra", "gout")), ["D2"]),
        (Concept("X:4", ("zorb syndrome", "ZBS", "ZORBS1", "sore")), ["C3"]),
    ]
    careful = borrow(mesh, [Lender("X", terms)], lambda name: name == "sore")
    assert [concept.names[len(own.names) :] for concept, own in zip(careful, mesh, strict=True)] == [
        ("hepatic disorder", "HPD"),
        ("podagra",),
        ("ZORBS1",),
    ]
    assert careful[0].xrefs == ("X:1",) and careful[0].labels()["HPD"] == ("abbreviation", "X")
    assert borrow(mesh, [Lender("X", terms, cites_loosely=True)], lambda name: False)[1] == mesh[1]
