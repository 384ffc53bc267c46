"""Made-up input that reaches every compiled loop, so that no real text waits for one."""

from ..kb import Vocabulary
from ..mentions.mention import Mention

_UNKNOWN = "zyxq wvut"


def warm_up_text(kb: Vocabulary) -> str:
    name = kb.synonyms[0][:100]
    return f"Exam: no {name}, {_UNKNOWN} (ZW), or mildly abnormal cells and tissues. ZW. A zzyzxq {name}s."


def warm_up_mentions(kb: Vocabulary) -> list[Mention]:
    """A name, a short form in its context, a composite, and one so long that it needs the other kind of attention."""
    texts = kb.synonyms[0][:100], "ZW", f"{_UNKNOWN} and vwzq", " ".join([_UNKNOWN] * 20)
    return [Mention(text, "", "It had ", " in a mouse.", document=warm_up_text(kb)) for text in texts]
