import pytest

from spacy_genbioel import Linker

from ..helpers import write

TERMS = """\
id,name,synonyms,type
1,Short thumb,,finding
2,Broad thumb,,finding
3,Seizure,Epileptic fit,finding
4,Constipation,,finding
5,Patellar dysplasia,,finding
6,Low-set ears,,finding
7,Basal cell carcinoma,,finding
8,Carcinoma,,finding
9,Cleft lip,,finding
10,Cleft palate,,finding
11,Ventricular septal defect,,finding
12,Preauricular pit,,finding
13,Acute lymphoblastic leukemia,ALL,finding
14,Single palmar crease,,finding
15,Sjögren syndrome,,finding
16,糖尿病,,finding
17,Ureteritis,,finding
20,Lead,,substance
21,Aspirin,Acetylsalicylic acid,substance
22,Ca(2+),,substance
"""


@pytest.fixture(scope="package")
def terms(tmp_path_factory):
    return str(write(tmp_path_factory.mktemp("finder") / "terms.csv", TERMS))


@pytest.fixture(scope="package")
def linker(terms):
    return Linker.load(terms)


def found(linker, text, **options):
    [matches] = linker.find([text], **options)
    return [(text[one.start : one.end], *one.link.ids) for one in matches]
