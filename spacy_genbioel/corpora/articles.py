"""The prose of articles: PubMed's XML, and the JATS of PMC."""

from collections.abc import Iterable
from xml.etree.ElementTree import Element

from ..core.errors import InputError
from ..core.files import Source, xml_elements, xml_records
from .checking import Records, nth_document
from .document import Document, Passage

_BLOCKS = set("p title sec caption tr list-item def-item disp-quote boxed-text fig table-wrap fn preformat".split())
_SPACED = {"td", "th", "break", "term", "def"}
_NOT_PROSE = {"math", "tex-math", "disp-formula", "label", "object-id", "ref-list", "permissions", "alt-text"}


def _document(name: str, sections: Iterable[tuple[str, str]], gap: str) -> Document:
    texts, passages, start = [], [], 0
    for kind, text in sections:
        if text := " ".join(text.split()):
            texts.append(text)
            passages.append(Passage(start, start + len(text), kind))
            start += len(text) + len(gap)
    return Document(name, gap.join(texts), passages=tuple(passages))


def _tag(element: Element) -> str:
    return element.tag.rpartition("}")[2]


def _paragraphs(element: Element, kind: str) -> list[tuple[str, str]]:
    """A block inside a paragraph, such as a figure, divides it."""
    found: list[tuple[str, list[str]]] = [(kind, [])]

    def walk(parent: Element, outer_kind: str) -> None:
        found[-1][1].append(parent.text or "")
        for child in parent:
            if (tag := _tag(child)) in _BLOCKS:
                inner_kind = "heading" if tag == "title" and kind != "abstract" else outer_kind
                found.append((inner_kind, []))
                walk(child, inner_kind)
                found.append((outer_kind, []))
            elif tag in _NOT_PROSE:
                found[-1][1].append(" ")
            elif tag == "xref" and child.get("ref-type") in ("bibr", "fn", "table-fn"):
                found[-1][1].append(" " * (child.tail or "")[:1].isalnum())  # or "injury12" would be a word
            else:
                found[-1][1].append(" " * (tag in _SPACED))
                walk(child, outer_kind)
            found[-1][1].append(child.tail or "")

    walk(element, kind)
    return [(own_kind, "".join(pieces)) for own_kind, pieces in found]


def _plain(element: Element | None) -> str:
    return "" if element is None else " ".join(text for _, text in _paragraphs(element, "")).strip()


def _abstract(parts: list[Element]) -> str:
    """A structured abstract keeps its labels, as PubMed shows it."""
    labelled = ((part.get("Label", "").strip(), _plain(part)) for part in parts)
    return " ".join(text if label in ("", "UNLABELLED") else f"{label}: {text}" for label, text in labelled)


def read_pubmed(source: Source) -> Records:
    """The title, a space, and the abstract: the text that PubTator's offsets count."""
    number = 0
    for number, record in enumerate(xml_elements(source, {"MedlineCitation", "BookDocument", "DeleteCitation"}), 1):
        if record.tag == "DeleteCitation":
            continue
        if not (pmid := record.findtext("PMID", "").strip()):
            yield InputError(f"{nth_document(number, '')} has no PMID", source)
            continue
        article = next(iter(record.findall("Article")), record)
        titles = (_plain(article.find(path)) for path in ("ArticleTitle", "VernacularTitle", "Book/BookTitle"))
        parts = article.findall("Abstract/AbstractText") or record.findall("OtherAbstract[1]/AbstractText")
        yield _document(pmid, [("title", next(filter(None, titles), "")), ("abstract", _abstract(parts))], " ")
    if not number:
        raise InputError("has no <PubmedArticle>", source)


def _article_id(article: Element) -> str:
    ids = {one.get("pub-id-type"): _plain(one) for one in article.findall("{*}front/{*}article-meta/{*}article-id")}
    pmc = (ids.get("pmcid") or ids.get("pmc") or "").removeprefix("PMC")
    return ids.get("pmid") or (pmc and f"PMC{pmc}") or ids.get("doi", "")


def read_jats(source: Source, name: str) -> Records:
    """The title, abstracts, body, captions and tables, a paragraph a line; not references or formulas."""
    number = 0
    for number, (article, ancestors) in enumerate(xml_records(source, lambda one, _: _tag(one) == "article"), 1):
        sections = [("title", _plain(article.find("{*}front/{*}article-meta/{*}title-group/{*}article-title")))]
        for path, kind in (
            ("{*}front/{*}article-meta/{*}abstract", "abstract"),
            ("{*}body", "paragraph"),
            ("{*}floats-group", "paragraph"),
        ):
            sections += [section for part in article.findall(path) for section in _paragraphs(part, kind)]
        document = _document(_article_id(article) or (f"{name}:{number}" if ancestors else name), sections, "\n")
        cause = f"{nth_document(number, document.id)} has no JATS title, abstract or body"
        yield document if document.text else InputError(cause, source)
    if not number:
        raise InputError("has no JATS <article>", source)
