"""Tag Spanish text and link its concepts to the Human Phenotype Ontology.

genbioel kb build hp.obo --enrich hp-es.babelon.tsv -o hpo-es
python examples/spanish.py TAGGER hpo-es "El paciente tiene convulsiones y debilidad muscular."
"""

import sys

import spacy


def main(tagger: str, kb: str, text: str) -> None:
    nlp = spacy.load(tagger)
    nlp.add_pipe("genbioel_linker", config={"kb": kb, "labels": ["Concept"]})
    for entity in nlp(text).ents:
        print(entity.text, entity.label_, entity._.kb_id or "-", sep="\t")


if __name__ == "__main__":
    main(*sys.argv[1:])
