import os
import threading
import zipfile

import pytest
from openpyxl import Workbook

from spacy_genbioel import Concept, InputError
from spacy_genbioel.kb.loading import files_of

from ..helpers import write
from .reading import kinds, read, tabbed

OMOP = "concept_id ~ concept_name ~ domain_id ~ vocabulary_id ~ standard_concept ~ concept_code ~ invalid_reason"
BIOPORTAL = "Class ID,Preferred Label,Synonyms,Definitions,Obsolete,CUI,Semantic Types,Parents\n"
PURL = "http://purl.bioontology.org/ontology/"


def concept(concept_id, names, **fields):
    """Names are written `name` or `name=kind`; the first is preferred unless it says otherwise."""
    pairs = [name.partition("=") for name in names.split("|")]
    own = tuple(kind or ("exact" if place else "preferred") for place, (_, _, kind) in enumerate(pairs))
    fields = {key: value if key == "definition" else tuple(value.split("|")) for key, value in fields.items()}
    return Concept(concept_id, tuple(name for name, _, _ in pairs), kinds=own, **fields)


SAMPLES = {
    "stray-quotes.csv": (
        tabbed(
            OMOP,
            '11 ~ "tape ~ Device ~ V ~ S ~ a ~',
            '12 ~ "Wide" tape ~ Device ~ V ~ S ~ b ~',
            "13 ~ ~ Device ~ V ~ S ~ c ~",
            "14 ~ Old tape ~ Device ~ V ~ ~ d ~ U",
            '15 ~ Tape 2" ~ Device ~ V ~ S ~ e ~',
        ),
        [
            concept("11", '"tape', types="Device", xrefs="V:a"),
            concept("12", '"Wide" tape', types="Device", xrefs="V:b"),
            concept("15", 'Tape 2"', types="Device", xrefs="V:e"),
        ],
        "rows without a name: 1; retired rows: 1",
    ),
    "exported.csv": (
        'CONCEPT_ID,CONCEPT_NAME,DOMAIN_ID,INVALID_REASON\n11,"Tape, 2""",Device,NULL\n',
        [concept("11", 'Tape, 2"', types="Device")],
        "",
    ),
    "bioportal.csv": (
        BIOPORTAL + f"{PURL}V/G1,Gout,Podagra|Urate arthritis,Sore.,false,C1|C2,{PURL}STY/T047,"
        "http://www.w3.org/2002/07/owl#Thing\n"
        f'{PURL}V/G1.9,"Gout, other",,,false,C1,,{PURL}V/G1\n'
        "http://purl.obolibrary.org/obo/ZZ_7,Itch,,,false,,,\n"
        f"{PURL}V/G2,Dropsy,,,true,,,\n",
        [
            concept(
                f"{PURL}V/G1",
                "Gout|Podagra|Urate arthritis",
                alt_ids="V:G1",
                types="T047",
                definition="Sore.",
                xrefs="UMLS:C1|UMLS:C2",
            ),
            concept(f"{PURL}V/G1.9", "Gout, other", alt_ids="V:G1.9", parents=f"{PURL}V/G1", xrefs="UMLS:C1"),
            concept("http://purl.obolibrary.org/obo/ZZ_7", "Itch", alt_ids="ZZ:7"),
        ],
        "retired rows: 1",
    ),
    "medcat.csv": (
        "cui,name,ontologies,name_status,type_ids,description\n"
        "C1,Podagra,X,A,T047|T033,\nC1,Gout|Urate gout,X,P,,Sore.\n",
        [concept("C1", "Gout|Urate gout|Podagra", types="T047|T033", definition="Sore.")],
        "",
    ),
    "CTD_diseases.tsv": (
        '# A "notice\n#\n# Fields:\n'
        + tabbed(
            "# DiseaseName ~ DiseaseID ~ AltDiseaseIDs ~ Definition ~ ParentIDs ~ Synonyms ~ SlimMappings",
            "#",
            'Gout ~ MESH:D1 ~ DO:DOID:5|OMIM:6 ~ "Sore" toe. ~ MESH:D2|MESH:D3 ~ Podagra|Gouts ~ Metabolic disease',
        ),
        [
            concept(
                "MESH:D1",
                "Gout|Podagra|Gouts",
                alt_ids="DOID:5|OMIM:6",
                xrefs="DOID:5|OMIM:6",
                types="Metabolic disease",
                definition='"Sore" toe.',
                parents="MESH:D2|MESH:D3",
            )
        ],
        "",
    ),
    "CTD_chemicals.csv": (
        "# Fields:\n# ChemicalName,ChemicalID,CasRN,ParentIDs,MESHSynonyms,CTDCuratedSynonyms\n#\n"
        '"1,2-diol",MESH:C1,1-11-1,MESH:D2,glycol|diol,EG\n',
        [concept("MESH:C1", "1,2-diol|glycol|diol|EG", parents="MESH:D2", xrefs="CAS:1-11-1")],
        "",
    ),
    "CTD_genes.tsv": (
        tabbed("# GeneSymbol ~ GeneName ~ GeneID ~ AltGeneIDs ~ Synonyms", "#", "AB1 ~ abase 1 ~ 5 ~ 6|7 ~ AB|AB-1"),
        [concept("5", "AB1|abase 1|AB|AB-1", alt_ids="6|7")],
        "",
    ),
    "hgnc_complete_set.txt": (
        tabbed(
            "hgnc_id ~ symbol ~ name ~ locus_group ~ status ~ alias_symbol ~ prev_symbol ~ entrez_id",
            'HGNC:1 ~ AB1 ~ abase 1, long ~ protein-coding gene ~ Approved ~ "AB|p9" ~ ABX ~ 5',
            "HGNC:2 ~ AB2 ~ entry withdrawn ~ withdrawn ~ Entry Withdrawn ~ ~ ~",
        ),
        [concept("HGNC:1", "AB1|abase 1, long|AB|p9|ABX=related", types="protein-coding gene", xrefs="NCBIGene:5")],
        "retired rows: 1",
    ),
    "Mus_musculus.gene_info": (
        tabbed(
            "#tax_id ~ GeneID ~ Symbol ~ LocusTag ~ Synonyms ~ dbXrefs ~ description ~ type_of_gene",
            "10090 ~ 5 ~ Ab1 ~ - ~ Ab|p9 ~ MGI:MGI:3|Ensembl:E1 ~ abase 1 ~ protein-coding",
            "10090 ~ 6 ~ Ab2 ~ - ~ - ~ - ~ - ~ pseudo",
            "10090 ~ 7 ~ NEWENTRY ~ - ~ - ~ - ~ A placeholder ~ other",
        ),
        [
            concept("5", "Ab1|abase 1|Ab|p9", types="NCBITaxon:10090|protein-coding", xrefs="MGI:3|Ensembl:E1"),
            concept("6", "Ab2", types="NCBITaxon:10090|pseudo"),
        ],
        "retired rows: 1",
    ),
    "Loinc.csv": (
        '"LOINC_NUM","COMPONENT","CLASS","STATUS","RELATEDNAMES2","SHORTNAME","LONG_COMMON_NAME"\n'
        '"1-8","Urate","CHEM","ACTIVE","Point in time; Quant","Urate Ur","Urate in Urine"\n'
        '"2-6","Urate","CHEM","DEPRECATED","","","Deprecated Urate"\n',
        [concept("1-8", "Urate in Urine|Urate Ur=abbreviation|Urate=broad", types="CHEM")],
        "retired rows: 1",
    ),
    "drugbank vocabulary.csv": (
        "DrugBank ID,Accession Numbers,Common name,CAS,UNII,Synonyms\nDB1,A1 | DB2,Zorbol,1-11-1,,Zorb | Zorbolum\n",
        [concept("DB1", "Zorbol|Zorb|Zorbolum", alt_ids="A1|DB2", xrefs="CAS:1-11-1")],
        "",
    ),
    "grounding_terms.tsv": (
        tabbed(
            "norm_text ~ text ~ db ~ id ~ entry_name ~ status ~ source ~ organism ~ source_db ~ source_id",
            "abx ~ ABX ~ HGNC ~ 7 ~ AB1 ~ former_name ~ hgnc ~ 9606 ~ ~",
            "zorb ~ Zorb ~ PUBCHEM ~ 7 ~ zorbol ~ synonym ~ x ~ ~ ~",
            "ice ~ ice ~ CHEBI ~ CHEBI:7 ~ ice ~ name ~ mesh ~ ~ MESH ~ D7",
        ),
        [
            concept("HGNC:7", "AB1|ABX=related", types="HGNC|NCBITaxon:9606"),
            concept("PUBCHEM:7", "zorbol|Zorb", types="PUBCHEM"),
            concept("CHEBI:7", "ice", types="CHEBI", xrefs="MESH:D7"),
        ],
        "",
    ),
    "icd10cm_codes.txt": (
        "M109    Gout, unspecified\r\nM1A00X0 Chronic gout\r\nR64     Cachexia\r\n",
        [
            concept("M10.9", "Gout, unspecified", alt_ids="M109"),
            concept("M1A.00X0", "Chronic gout", alt_ids="M1A00X0"),
            concept("R64", "Cachexia"),
        ],
        "",
    ),
    "icd10cm_order.txt": (
        f"00001 M10     0 {'Gout':60} Gout\n00002 M1000   1 {'Idio gout':60} Idiopathic gout\n",
        [
            concept("M10", "Gout"),
            concept("M10.00", "Idiopathic gout|Idio gout=abbreviation", alt_ids="M1000", parents="M10"),
        ],
        "",
    ),
    "hp-fr.babelon.tsv": (
        tabbed(
            "subject_id ~ source_value ~ predicate_id ~ translation_value",
            "X:1 ~ Fit ~ oboInOwl:hasBroadSynonym ~ Crise",
            'X:1 ~ Grand mal ~ rdfs:label ~ "Grand" mal',
            "X:1 ~ A fit. ~ IAO:0000115 ~ Une crise.",
            "X:2 ~ obsolete Vapours ~ rdfs:label ~ Vapeurs",
        ),
        [concept("X:1", '"Grand" mal|Crise=broad')],
        "rows without a name: 1; retired rows: 1",
    ),
    "hp-fr.synonyms.tsv": (
        tabbed(
            "subject_id ~ translation_value ~ synonym_type",
            "ID ~ AL oboInOwl:hasExactSynonym@fr SPLIT=| ~ >AI oboInOwl:hasSynonymType",
            "X:1 ~ Crise|Convulsion ~ http://x.org/hp#layperson",
            "X:1 ~ CTC ~ http://x.org/hp#abbreviation",
        ),
        [concept("X:1", "Crise=exact|Convulsion|CTC=abbreviation")],
        "",
    ),
    "own.csv": (
        "Code,Name,Acronym,Broad synonyms,Parent,Xrefs,Status\n"
        'A,Renal failure,RF,"Failure\nTrouble, renal","B, C",UMLS:C1,\nD,Dropsy,,,,,retired\n',
        [
            concept(
                "A", "Renal failure|RF=abbreviation|Failure=broad|Trouble, renal=broad", parents="B|C", xrefs="UMLS:C1"
            )
        ],
        "retired rows: 1",
    ),
}


def piped(tmp_path, content):
    """A pipe whose name says nothing of its format."""
    os.mkfifo(pipe := tmp_path / "63")
    threading.Thread(target=pipe.write_bytes, args=[content], daemon=True).start()
    return pipe


@pytest.mark.parametrize("name", SAMPLES)
def test_layouts_are_read_with_no_options(tmp_path, capsys, name):
    text, expected, left_out = SAMPLES[name]
    path = write(tmp_path / name, text)
    assert list(read(path).values()) == expected
    assert capsys.readouterr().err == (left_out and f"{path}: left out {left_out}\n")
    assert list(read(piped(tmp_path, text.encode())).values()) == expected


@pytest.mark.parametrize(
    "row, before, after",
    [
        ("{0},name {0}\n", "id,name\n", ""),
        ("{0}||name {0}\n", "# a comment\n", ""),
        ("[Term]\nid: {0}\nname: name {0}\n\n", "format-version: 1.2\n", ""),
        ('{{"concept_id": "{0}", "canonical_name": "name {0}"}}\n', "", ""),
        ('"{0}": "name {0}",\n', "{\n", '"0": "name 0"}'),
        ("{0}|ENG|P|L|PF|S|Y|A||||X|PT|{0}|name {0}|0|N||\n", "", ""),
        (
            "<DescriptorRecord><DescriptorUI>{0}</DescriptorUI><DescriptorName><String>name {0}</String>"
            "</DescriptorName></DescriptorRecord>",
            "<DescriptorRecordSet>",
            "</DescriptorRecordSet>",
        ),
    ],
    ids=["csv", "dictionary", "obo", "jsonl", "json", "rrf", "xml"],
)
def test_a_long_pipe_is_read_whole(tmp_path, row, before, after):
    count = 300_000 // len(row.format(1000))
    pipe = piped(tmp_path, (before + "".join(map(row.format, range(count))) + after).encode())
    assert files_of(pipe) == [pipe]
    assert [one.names for one in read(pipe).values()] == [(f"name {number}",) for number in range(count)]


def test_options_add_to_a_layout(tmp_path):
    path = write(tmp_path / "a.txt", SAMPLES["hgnc_complete_set.txt"][0])
    [gene] = read(path, name_column="name", id_column="entrez_id").values()
    assert (gene.id, gene.names[:2]) == ("5", ("abase 1, long", "AB1"))
    assert read(path, codes_of="ncbigene")["HGNC:1"].alt_ids == ("NCBIGene:5",)
    assert list(read(write(tmp_path / "b.tsv", SAMPLES["grounding_terms.tsv"][0]), sources=("hgnc",))) == ["HGNC:7"]


def test_a_code_that_two_classes_cite_is_no_alternate_id(tmp_path):
    concepts = read(write(tmp_path / "a.csv", SAMPLES["bioportal.csv"][0]), codes_of="UMLS")
    assert [one.alt_ids[1:] for one in concepts.values()] == [("UMLS:C2",), (), ()]


@pytest.mark.parametrize(
    "text",
    [
        'id,name\n1,a\n2,"tape\n3,Tape 2"\n',
        'id,name,synonyms\n1,a\n2,"tape\n3,Tape 2"\n',
        'name,id\na,1\n"tape,2\nTape 2",3\n',
        'id\tname\ttype\n1\ta\tx\n2\t"tape\tx\n3\tCough, dry\tx\n4\tTape 2"\tx\n',
        'concept_id,concept_name,domain_id\n1,a,x\n2,"tape,x\n3,Tape 2",x\n',
        'id;name\r\n1;a\r\n2;"tape\r\n3;Tape 2"\r\n',
    ],
)
def test_stray_quotes_do_not_fuse_rows(tmp_path, text):
    with pytest.raises(InputError, match='line 3: a " opens a cell that takes in the next rows'):
        read(write(tmp_path / "a.csv", text))


@pytest.mark.parametrize("mark", "\t\n")
def test_quotes_that_a_layout_does_not_have_do_not_split_rows(tmp_path, mark):
    with pytest.raises(InputError, match=r"line 2: has . cells, not 3; a quoted cell of this format cannot"):
        read(write(tmp_path / "a.csv", f'concept_id\tconcept_name\tdomain_id\n1\t"a{mark}b"\t\n'))


def test_cells_of_several_lines_are_not_taken_for_rows(tmp_path):
    text = 'id,name,synonyms,definition\n1,a,"b\n1,2-diol","One.\nTwo, three, four, five."\n'
    assert kinds(read(write(tmp_path / "a.csv", text))["1"]) == {"a": "preferred", "b": "exact", "1,2-diol": "exact"}


@pytest.fixture
def workbook(tmp_path):
    book = Workbook()
    book.active.append(["Read me first"])
    for start in (0, 2000):
        sheet = book.create_sheet()
        for row in (["id", "name"], *([number, "a name"] for number in range(start, start + 2000))):
            sheet.append(row)
    book.save(tmp_path / "a.xlsx")
    return tmp_path / "a.xlsx"


def test_a_workbook_says_which_sheets_were_not_read(workbook, capsys):
    assert len(read(piped(workbook.parent, workbook.read_bytes()))) == 4000
    assert "sheets that are hidden or have no header: 1" in capsys.readouterr().err


@pytest.mark.parametrize(
    "part, damage, message",
    [
        ("xl/workbook.xml", lambda data: data[:100], "damaged"),
        ("xl/worksheets/sheet3.xml", lambda data: data[:-500], "damaged"),
        ("xl/worksheets/sheet3.xml", lambda data: data.replace(b"<v>3990<", b"<v>x<"), "damaged"),
        ("xl/worksheets/sheet3.xml", lambda data: None, "damaged"),
        ("xl/worksheets/sheet3.xml", lambda data: data.replace(b'<row r="9"', b'<row r="999999999"'), "over the limit"),
    ],
    ids=["start", "cut", "cell", "lost", "rows"],
)
def test_a_damaged_workbook_is_named(workbook, monkeypatch, part, damage, message):
    monkeypatch.setattr("spacy_genbioel.core.workbooks.MAX_SHEET_ROWS", 5000)
    damaged = workbook.with_name("b.xlsx")
    with zipfile.ZipFile(workbook) as whole, zipfile.ZipFile(damaged, "w") as copy:
        for name in whole.namelist():
            if content := damage(whole.read(name)) if name == part else whole.read(name):
                copy.writestr(name, content)
    with pytest.raises(InputError, match=f"b.xlsx: .*{message}"):
        read(damaged)
