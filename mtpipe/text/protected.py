"""Text that is never split, recased or translated: URLs, addresses, placeholders and tags.

Each repeat is bounded, or stops where the next match could start, so that search stays linear.
"""

import re

TAG = r"</?[A-Za-z][\w:.-]*+(?: [^<>=\n]*+=[^<>\n]*+| ?/?)>"
TEMPLATE = r"\{\{[^{}\n]*+\}\}|\{%[^{}\n]*%\}"  # {{ name }}, {% tag %}

_PRINTF = (
    r"(?<!\d)%(?:\d+\$|\([\w.]+\))?[-+#]?\d{0,3}(?:\.\d+)?(?:ll?|z)?[sdiufxXgecr@](?![^\W_])"
    r"|%(?:\d+\$|\([\w.]+\))[sd]"
)
_BRACES = r"[$%]?\{[\w.\[\]]*+(?:[!:][^{}\s]*+)?\}"  # {}, {0}, {name:>4}, ${name}
_ENTITY = r"&(?:[A-Za-z]\w{1,30}|#\d{1,7}|#[xX][\dA-Fa-f]{1,6});"
_ADDRESS = r"\b\w[\w.+%-]{0,63}@(?:[\w-]{1,63}\.){1,8}[^\W\d_]{2,}"
# A URL holds only balanced brackets, and leaves closing punctuation to the sentence.
_URL_CHARACTER = r"""[^\s<>"()\[\]“”„«»‘’…，。、；：！？（）「」]"""
_URL = (
    r"\b(?i:[a-z]{2,8}://|www\.|mailto:)(?=[\w/\[])"
    rf"(?:{_URL_CHARACTER}|\({_URL_CHARACTER}*+\)|\[{_URL_CHARACTER}*+\])+(?<![.,;:!?'])"
)

PROTECTED = re.compile("|".join([TAG, TEMPLATE, _PRINTF, _BRACES, _ENTITY, _URL, _ADDRESS]))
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
