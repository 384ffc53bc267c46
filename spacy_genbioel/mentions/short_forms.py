"""Whether a text looks like an abbreviation."""


def is_short_form(text: str) -> bool:
    return len(text) <= 3 or (len(text) <= 6 and sum(map(str.isupper, text)) >= 2)
