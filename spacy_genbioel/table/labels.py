"""Which concept types an entity label points to."""

import numpy as np

from ..kb import Vocabulary

# Each family: labels (which also match types of the same name), then MeSH categories, UMLS types and SNOMED tags.
_FAMILIES = (
    (
        "disease diseases disorder specificdisease diseaseclass problem condition diagnosis phenotype symptom "
        "sign_symptom finding",
        "c f t019 t020 t033 t037 t046 t047 t048 t049 t050 t184 t190 t191 disease_ontology human_phenotype",
    ),
    (
        "chemical chemicals simple_chemical drug drugs medication substance",
        "d t103 t104 t109 t114 t116 t120 t121 t122 t123 t125 t126 t127 t129 t130 t131 t195 t196 t197 t200 "
        "product medicinal_product clinical_drug",
    ),
)


class LabelTypes:
    def __init__(self, vocabulary: Vocabulary) -> None:
        self._concept_types = vocabulary.concept_types
        self._type_names = [name.casefold().replace(" ", "_") for name in vocabulary.types]
        self._by_label: dict[str, np.ndarray] = {}

    def _fitting(self, label: str) -> np.ndarray:
        """For each of the vocabulary's types, whether it fits the label."""
        if label not in self._by_label:
            names = {label.casefold().replace(" ", "_")}
            for labels, types in _FAMILIES:
                if not names.isdisjoint(labels.split()):
                    names.update(labels.split(), types.split())
            self._by_label[label] = np.array([name in names for name in self._type_names], bool)
        return self._by_label[label]

    def is_known(self, label: str) -> bool:
        """Whether the label names a kind of concept that this vocabulary has."""
        return bool(self._fitting(label).any())

    def fits(self, labels: list[str]) -> np.ndarray:
        """[labels, types]: whether the type fits the label. Every type fits a label that is not known."""
        fitting = np.array([self._fitting(label) for label in labels])
        return fitting | ~fitting.any(1, keepdims=True)

    def disagree(self, fits: np.ndarray, label_of: np.ndarray, concepts: np.ndarray) -> np.ndarray:
        """For each concept, whether it has types and none fits its label, a row of `fits`."""
        if fits.all():
            return np.zeros(len(concepts), bool)
        rows, types = self._concept_types.gather(concepts)
        has_types = np.bincount(rows, minlength=len(concepts)) > 0
        return has_types & (np.bincount(rows, fits[label_of[rows], types], len(concepts)) == 0)
