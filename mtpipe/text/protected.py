"""Text that is never split, recased or translated: URLs, addresses, placeholders and tags.

Each repeat is bounded, or stops where the next match could start, so that search stays linear.
"""

import re

ITEM = "\ufffc"  # stands in a text for something that plays the part of a word
TAG = r"</?[A-Za-z][\w:.-]*+(?: [^<>=\n]*+=[^<>\n]*+| ?/?)>"
TEMPLATE = r"\{\{[^{}\n]*+\}\}|\{%[^{}\n]*%\}"  # {{ name }}, {% tag %}

_PRINTF = (
    r"(?<!\d)%(?:\d+\$|\([\w.]+\))?[-+#]?\d{0,3}(?:\.\d+)?(?:ll?|z)?[sdiufxXgecr@](?![^\W_])"
    r"|%(?:\d+\$|\([\w.]+\))[sd]"
)
_BRACES = r"[$%]?\{[\w.\[\]]*+(?:[!:][^{}\s]*+)?\}"  # {}, {0}, {name:>4}, ${name}
_ENTITY = r"&(?:[A-Za-z]\w{1,30}|#\d{1,7}|#[xX][\dA-Fa-f]{1,6});"
# Text without spaces runs right up to an address, so its letters end one, except in a URL's path.
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff"
_LETTER = rf"[^\W{_UNSPACED}]"
_ADDRESS = (
    rf"(?<!{_LETTER}){_LETTER}(?:{_LETTER}|[.+%-]){{0,63}}+"
    rf"@(?:[\w-]{{1,63}}\.){{1,8}}[^\W\d_{_UNSPACED}]{{2,}}"
)
# A URL holds only balanced brackets, and leaves closing punctuation to the sentence.
_URL_CHARACTER = (
    rf"""(?:[^\s<>"()\[\]“”„«»‘’…，。、；：！？（）「」।{_UNSPACED}]|(?<=[/=#])[{_UNSPACED}]++)"""
)
_URL = (
    rf"(?<!{_LETTER})(?i:[a-z]{{2,8}}://|www\.|mailto:)(?=[\w/\[])"
    rf"(?:{_URL_CHARACTER}|\({_URL_CHARACTER}*+\)|\[{_URL_CHARACTER}*+\])+(?<![.,;:!?'])"
)

PROTECTED = re.compile("|".join([TAG, TEMPLATE, _PRINTF, _BRACES, _ENTITY, _URL, _ADDRESS]))
_TAG_NAME = re.compile(r"[\w:.-]+")
CLOSING_TAG = re.compile(r"</([\w:.-]+)")
_HINT = re.compile(r"[<{%&@]|:[\w/\[]|[wW]\.")


def may_hold_protected(text: str) -> bool:
    """A quick test that rules out most words."""
    return _HINT.search(text) is not None


def is_protected(token: str) -> bool:
    """Whether this unescaped token is one protected item."""
    return may_hold_protected(token) and PROTECTED.fullmatch(token) is not None


def is_tag(item: str) -> bool:
    """Whether this protected item is a tag."""
    return item.startswith("<")


def tag_name(tag: str) -> str:
    return _TAG_NAME.findall(tag)[0].lower()


def closed_tags(text: str) -> set[str]:
    """The names of the tags that come in pairs. Any other, as in `rm <file>`, is like a word."""
    return set(CLOSING_TAG.findall(text.lower())) if "</" in text else set()
