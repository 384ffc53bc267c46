"""The layouts of distributors' tables. A file takes the first whose header it has."""

from .layout import Column, Layout
from .ontology import SCOPES, curie, local_name, unless_thing


def _one_prefix(xref: str) -> str:
    """NCBI writes HGNC:HGNC:5, and CTD DO:DOID:2841."""
    prefix, _, rest = xref.partition(":")
    return rest if rest.startswith((f"{prefix}:", "DOID:")) else xref


def _bioportal_curie(iri: str) -> str:
    _, own, rest = iri.partition("purl.bioontology.org/ontology/")
    return rest.replace("/", ":", 1) if own else curie(iri)


_DATABASE_NULLS = ("NULL", r"\N")

LAYOUTS = (
    Layout(
        "OMOP concepts",
        header=("concept_id", "concept_name", "domain_id|vocabulary_id|invalid_reason"),
        columns=(
            Column("concept_id", "id"),
            Column("concept_name", "preferred"),
            Column("domain_id", "type"),
            Column("concept_code", "xref", prefix_from="vocabulary_id"),
        ),
        quoted=False,
        nulls=_DATABASE_NULLS,
        retired={"invalid_reason": "^[DU]$"},
        source="vocabulary_id",
    ),
    Layout(
        "OMOP synonyms",
        header=("concept_id", "concept_synonym_name"),
        columns=(Column("concept_id", "id"), Column("concept_synonym_name", "exact")),
        quoted=False,
        nulls=_DATABASE_NULLS,
    ),
    Layout(
        "BioPortal",
        header=("Class ID", "Preferred Label", "CUI"),
        columns=(
            Column("Class ID", "id"),
            Column("Class ID", "alt_id", clean=_bioportal_curie),
            Column("Preferred Label", "preferred"),
            Column("Synonyms", "exact", "|"),
            Column("Definitions", "definition", "|"),
            Column("CUI", "xref", "|", prefix="UMLS"),
            Column("Semantic Types", "type", "|", clean=local_name),
            Column("Parents", "parent", "|", clean=unless_thing),
        ),
        retired={"Obsolete": "^true$"},
    ),
    Layout(
        "NCBI Gene",
        header=("tax_id", "GeneID", "Symbol"),
        columns=(
            Column("GeneID", "id"),
            Column("Symbol", "preferred"),
            Column("description", "exact"),
            Column("Symbol_from_nomenclature_authority", "exact"),
            Column("Full_name_from_nomenclature_authority", "exact"),
            Column("Synonyms", "exact", "|"),
            Column("LocusTag", "exact"),
            Column("Other_designations", "related", "|"),
            Column("tax_id", "type", prefix="NCBITaxon"),
            Column("type_of_gene", "type"),
            Column("dbXrefs", "xref", "|", clean=_one_prefix),
        ),
        quoted=False,
        nulls=("-",),
        retired={"Symbol": "^NEWENTRY$"},  # each species' placeholder for genes that have no record
    ),
    Layout(
        "HGNC",
        header=("hgnc_id", "symbol", "name"),
        columns=(
            Column("hgnc_id", "id"),
            Column("symbol", "preferred"),
            Column("name", "exact"),
            Column("alias_symbol", "exact", "|"),
            Column("alias_name", "exact", "|"),
            Column("prev_symbol", "related", "|"),
            Column("prev_name", "related", "|"),
            Column("locus_group", "type"),
            Column("entrez_id", "xref", prefix="NCBIGene"),
            Column("ensembl_gene_id", "xref", prefix="Ensembl"),
            Column("uniprot_ids", "xref", "|", prefix="UniProtKB"),
            Column("omim_id", "xref", "|", prefix="OMIM"),
        ),
        quoted=False,
        retired={"status": "withdrawn"},
    ),
    Layout(
        "CTD diseases",
        header=("DiseaseName", "DiseaseID", "AltDiseaseIDs"),
        columns=(
            Column("DiseaseID", "id"),
            Column("DiseaseName", "preferred"),
            Column("Synonyms", "exact", "|"),
            Column("AltDiseaseIDs", "alt_id", "|", clean=_one_prefix),
            Column("AltDiseaseIDs", "xref", "|", clean=_one_prefix),
            Column("Definition", "definition"),
            Column("ParentIDs", "parent", "|"),
            Column("SlimMappings", "type", "|"),
        ),
        quoted=False,
        comment="^#",
    ),
    Layout(
        "CTD chemicals",
        header=("ChemicalName", "ChemicalID", "ParentIDs"),
        columns=(
            Column("ChemicalID", "id"),
            Column("ChemicalName", "preferred"),
            Column("Synonyms", "exact", "|"),  # older releases have this in place of the next two
            Column("MESHSynonyms", "exact", "|"),
            Column("CTDCuratedSynonyms", "exact", "|"),
            Column("Definition", "definition"),
            Column("ParentIDs", "parent", "|"),
            Column("CasRN", "xref", prefix="CAS"),
            Column("DrugBankIDs", "xref", "|", prefix="DrugBank"),
        ),
        quoted=False,
        comment="^#",
    ),
    Layout(
        "CTD genes",
        header=("GeneSymbol", "GeneName", "GeneID", "AltGeneIDs"),
        columns=(
            Column("GeneID", "id"),
            Column("GeneSymbol", "preferred"),
            Column("GeneName", "exact"),
            Column("Synonyms", "exact", "|"),
            Column("AltGeneIDs", "alt_id", "|"),
            Column("UniProtIDs", "xref", "|", prefix="UniProtKB"),
        ),
        quoted=False,
        comment="^#",
    ),
    Layout(
        "LOINC",
        header=("LOINC_NUM", "LONG_COMMON_NAME"),
        # RELATEDNAMES2 holds search words, such as "Point in time", which name no test.
        columns=(
            Column("LOINC_NUM", "id"),
            Column("LONG_COMMON_NAME", "preferred"),
            Column("DisplayName", "exact"),
            Column("SHORTNAME", "abbreviation"),
            Column("CONSUMER_NAME", "broad"),
            Column("COMPONENT", "broad"),
            Column("CLASS", "type"),
            Column("DefinitionDescription", "definition"),
        ),
        retired={"STATUS": "^deprecated$"},
    ),
    Layout(
        "DrugBank vocabulary",
        header=("DrugBank ID", "Common name"),
        columns=(
            Column("DrugBank ID", "id"),
            Column("Common name", "preferred"),
            Column("Synonyms", "exact", "|"),
            Column("Accession Numbers", "alt_id", "|"),
            Column("CAS", "xref", prefix="CAS"),
            Column("UNII", "xref", prefix="UNII"),
        ),
    ),
    Layout(
        "MedCAT",
        header=("cui", "name", "name_status|ontologies|type_ids"),
        columns=(
            Column("cui", "id"),
            Column("name", "exact", "|", role_from=("name_status", {"^P$": "preferred"})),
            Column("type_ids", "type", "|"),
            Column("description", "definition"),
        ),
    ),
    Layout(
        "Gilda",
        header=("text", "db", "id", "entry_name"),
        columns=(
            Column("id", "id", prefix_from="db"),
            Column("entry_name", "preferred"),
            Column("text", "exact", role_from=("status", {"former_name|previous": "related"})),
            Column("db", "type"),
            Column("organism", "type", prefix="NCBITaxon"),
            Column("source_id", "xref", prefix_from="source_db"),
        ),
        source="db",
    ),
    Layout(
        "Babelon",
        header=("subject_id", "predicate_id", "translation_value"),
        columns=(
            Column("subject_id", "id"),
            Column(
                "translation_value",
                "",
                role_from=(
                    "predicate_id",
                    {"label$": "preferred", **{f"{scope}_?synonym$": scope for scope in SCOPES}, "synonym$": "exact"},
                ),
            ),
        ),
        quoted=False,
        retired={"source_value": "^obsolete "},
    ),
    Layout(
        "HPO translated synonyms",
        header=("subject_id", "translation_value"),
        columns=(
            Column("subject_id", "id"),
            Column("translation_value", "exact", "|", role_from=("synonym_type", {"abbreviation": "abbreviation"})),
        ),
        quoted=False,
        comment="^ID$",  # the second header of a ROBOT template
    ),
)
