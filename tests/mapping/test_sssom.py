import pytest

from ..helpers import write

KB = """\
id,name
D009203,Myocardial infarction
HP:0001250,Seizure
http://example.org/terms#a_1,Gout
0 7|x,Aspirin
"""


@pytest.fixture
def parsed(tmp_path, run, no_network, caplog):
    sssom = pytest.importorskip("sssom")
    from sssom.validators import validate

    def parsed(sheet, *options):
        output = run(sheet, "out.sssom.tsv", *options, kb=write(tmp_path / "kb.csv", KB))
        mappings = sssom.parse_tsv(output)
        assert not any(report.results for report in validate(mappings).values())
        assert len(mappings.df) == len([line for line in output.read_text().splitlines() if line[0] != "#"]) - 1
        assert not [record for record in caplog.records if record.levelname in ("WARNING", "ERROR")]
        return mappings

    return parsed


def test_each_linked_value_is_one_valid_mapping(tmp_path, parsed):
    text = 'id,term\n1,seizure\n2,seizure \n3,"myocardial\ninfarction"\n4,gout\n5,=aspirin\n6,\n7,zzz qqq\n'
    mappings = parsed(write(tmp_path / "a.csv", text))
    assert {row.subject_label: mappings.converter.expand(row.object_id) for row in mappings.df.itertuples()} == {
        "seizure": "http://purl.obolibrary.org/obo/HP_0001250",
        "myocardial infarction": "http://id.nlm.nih.gov/mesh/D009203",
        "gout": "http://example.org/terms#a_1",
        "'=aspirin": "http://w3id.org/sssom/unknown_prefix/local/0%207%7Cx",
    }
    assert set(mappings.df.predicate_id) == {"skos:exactMatch"}


def test_a_part_of_a_cell_and_a_review_say_what_they_are(tmp_path, parsed):
    header = "term,mention,kb_id,kb_name,score,alternatives,verdict\n"
    rows = "aspirin 75 mg,,,,,,\nfits,fits,HP:0001250,Seizure,,,accept\nMI,MI,D009203,Myocardial infarction,,,reject\n"
    frame = parsed(write(tmp_path / "a.csv", header + rows)).df.fillna("").set_index("subject_label")
    assert frame[["predicate_id", "predicate_modifier", "mapping_justification"]].T.to_dict("list") == {
        "aspirin 75 mg": ["skos:relatedMatch", "", "semapv:CompositeMatching"],
        "fits": ["skos:exactMatch", "", "semapv:ManualMappingCuration"],
        "MI": ["skos:exactMatch", "Not", "semapv:ManualMappingCuration"],
    }


def test_bare_ids_take_the_given_prefix(tmp_path, parsed):
    mappings = parsed(write(tmp_path / "a.csv", "term\naspirin\nseizure\n"), "--id-prefix", "WARD")
    assert {concept.partition(":")[0] for concept in mappings.df.object_id} == {"WARD", "HP"}
