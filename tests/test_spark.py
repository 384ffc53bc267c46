import shutil
import sys

import pytest

import spacy_genbioel
from spacy_genbioel import InputError

from .helpers import ruled_pipeline

pytest.importorskip("pyspark")
pytestmark = pytest.mark.skipif(not shutil.which("java"), reason="Spark needs Java")


def test_spark_gives_the_links_of_nlp_pipe(tmp_path, tiny_model, kb_file, monkeypatch):
    from pyspark.sql import SparkSession

    from spacy_genbioel.spark import link_dataframe

    monkeypatch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
    monkeypatch.setenv("PYSPARK_PYTHON", sys.executable)
    nlp = ruled_pipeline(
        {"heart attack": "DISEASE", "weak kidneys": "DISEASE"}, kb=kb_file, model=tiny_model, precision="fp32"
    )
    nlp.to_disk(tmp_path)
    texts = ["A heart attack.", "Nothing.", "Él: weak kidneys, heart attack"]
    expected = [
        (
            number,
            ent.start_char,
            ent.end_char,
            ent.text,
            ent.label_,
            ent._.kb_id,
            pytest.approx(ent._.kb_ents[0][1], abs=1e-4),
            None,
            None,
        )
        for number, doc in enumerate(nlp.pipe(texts))
        for ent in doc.ents
    ]
    builder = SparkSession.builder.master("local[1]").config("spark.ui.enabled", "false")
    with (
        builder.config("spark.driver.host", "127.0.0.1")
        .config("spark.driver.bindAddress", "127.0.0.1")
        .getOrCreate() as spark
    ):
        documents = spark.createDataFrame([*enumerate(texts), (3, None), (4, "x" * 1_000_001)], "id long, text string")
        rows = link_dataframe(documents.repartition(2), tmp_path).orderBy("id", "start").collect()
        assert list(map(tuple, rows[:-2])) == expected
        assert [(row.id, row.error.split()[3]) for row in rows[-2:]] == [(3, "null"), (4, "over")]
        finding = spacy_genbioel.load(kb_file, spans_key="sc")
        finding.to_disk(tmp_path / "finder")
        note = "No heart attack. Mother has sugar diabetes."
        rows = link_dataframe(spark.createDataFrame([(0, note)], "id long, text string"), tmp_path / "finder").collect()
        doc = finding(note)
        found = [(span.text, span._.kb_id, span._.assertion) for span in doc.spans["sc"]]
        assert [(row.text, row.kb_id, row.assertion) for row in rows] == found and found[0][1:] == ("MI", "absent")
        dotted = documents.limit(1).toDF("note.`id`", "note.text")
        [row] = link_dataframe(dotted, tmp_path, text_column="note.text", id_column="note.`id`").collect()
        assert tuple(row) == expected[0] and row["note.`id`"] == 0
        with pytest.raises(InputError, match="cannot be named Label"):
            link_dataframe(documents.toDF("Label", "text"), tmp_path, id_column="Label")
        with pytest.raises(InputError, match="no column body"):
            link_dataframe(documents, tmp_path, text_column="body")
