"""A linked text as the page shows it."""

from html import escape

from ...linking.link import Link
from .concepts import concept_html
from .wordings import Group, alternatives, answers, state_of

ASSERTIONS = {"present": "Present", "possible": "Possible", "absent": "Absent", "family": "In a relative"}


def answer_html(link: Link) -> str:
    shown = [concept_html(one.id, one.canonical_name, one.score) for one in answers(link)]
    return " + ".join(shown or map(escape, link.ids))


def alternatives_html(link: Link) -> str:
    return "<br>".join(concept_html(one.id, one.canonical_name, one.score) for one in alternatives(link))


def entity_html(text: str, link: Link, group: Group | None, label: str = "", assertion: str = "") -> str:
    data = {"group": group.number if group else "", "ids": "|".join(link.ids), "label": label, "assertion": assertion}
    attributes = "".join(f' data-{name}="{escape(str(value))}"' for name, value in data.items() if value != "")
    badge = f"<em>{escape(assertion)}</em>" if assertion not in ("", "present") else ""
    heading = " · ".join(filter(None, (label, assertion)))
    more = "<br>".join(filter(None, [heading and f"<b>{escape(heading)}</b>", alternatives_html(link)]))
    return (
        f'<mark class="{state_of(link)}" tabindex="0"{attributes}><span>{escape(text)}</span>{badge}'
        f'<small>{answer_html(link)}</small><span class="more">{more or "No alternatives"}</span></mark>'
    )
