import io

from spacy_genbioel import load_vocabulary
from spacy_genbioel.corpora.document import Annotation, Document
from spacy_genbioel.evaluation.raw_text import Counts, score_raw_text, write_mistakes


def test_concepts_and_spans(kb_file):
    kb = load_vocabulary(kb_file)
    notes = [Annotation(0, 2, ids=("410",)), Annotation(3, 5, ids=("BC", "OC")), Annotation(6, 8, ids=("ELSEWHERE",))]
    unplaced = (Annotation(0, 0, ids=("KF",)),) * 2
    gold = [Document("a", "aa bb cc dd", notes, unplaced=unplaced), Document("b", "aa", [Annotation(0, 2)])]
    found = [[(0, 2, ["MI"]), (0, 2, ["MI"]), (3, 4, ["BC"]), (9, 11, ["KF"]), (6, 8, [])], [(0, 2, ["OC"])]]
    scores = score_raw_text(kb, gold, found)
    assert (scores.concepts, scores.spans) == (Counts(right=3, found=4, gold=5), Counts(right=1, found=4, gold=6))
    assert (scores.concepts.precision, scores.concepts.recall, scores.spans.f1) == (0.75, 0.6, 0.2)
    assert (scores.unplaced, scores.outside_vocabulary) == (2, 1)
    write_mistakes(scores.mistakes, kb, stream := io.StringIO())
    assert stream.getvalue().splitlines()[1:3] == [
        "a\t\t\t\t\t\tKF\tKidney Failure\tmissed",
        "a\t3\t4\taa \tb\tb cc dd\tBC\tBreast Cancer\tnot in gold",
    ]
    assert score_raw_text(kb, [], []).spans.f1 == 0
