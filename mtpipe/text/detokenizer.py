"""Tokens back to running text, asking sacremoses about each distinct token only once.

Each token is looked up with marks on the sides where it clings to a neighbour; then the spaces
beside those marks are deleted. Quotation marks and tags depend on the rest of their line.
"""

import re
import unicodedata

import regex
from sacremoses import MosesDetokenizer

from mtpipe.text.escapes import unescape
from mtpipe.text.filters import CONTROLS, Memo
from mtpipe.text.language import base_language
from mtpipe.text.protected import CLOSING_TAG, is_protected, is_tag
from mtpipe.text.quotes import QUOTES, sides_of_quotes
from mtpipe.text.segmenter import has_unspaced

_CLING = "\1"  # to any neighbour
_KIN = "\2"  # to a neighbour with the same mark
_AMOUNT = "\3"  # to a number
_PAIRED = "\4"  # depends on a partner in the line

# Tokens that sacremoses leaves standing alone, though people do not.
_FORMS = {
    "@-@": f"{_CLING}-{_CLING}",
    "|": f"{_KIN}|{_KIN}",
    "#": "#" + _AMOUNT,
    **{mark: _CLING + mark + _CLING for mark in "/_\\\u0f0b\u1361"},  # Tibetan, Ethiopic
    **{mark: _CLING + mark for mark in "…°®™²³"},
}
_WIDE_MARK = regex.compile(r"(?=\p{P})[\p{ea=W}\p{ea=F}]")  # it has its space built in
_CLOSING_MARK = regex.compile(r"(?!\p{ASCII})[\p{Term}\p{Pe}\u055d]")
UNSPACED_LANGUAGES = ("ja", "yue", "zh")  # which set no space beside a foreign word either
_BEFORE_NUMBER = re.compile(_AMOUNT + r" (?=\d)")
_OPENING_TAG = re.compile(_PAIRED + r"<([\w:.-]+)")
_DEGREES = re.compile(_CLING + r"° (?=[CF]\b)")
_TIME = re.compile(rf":(?:(?<=\b\d\d {_CLING}:)|(?<=\b\d {_CLING}:)) (?=\d\d\b)")


class Detokenizer:
    """A filter from tokenised lines to raw lines."""

    def __init__(self, language: str, escaped: bool = True) -> None:
        self._language = base_language(language)
        self._rules = MosesDetokenizer(self._language)
        self._escaped = escaped
        self._forms = Memo(self._form)

    def __call__(self, data: bytes) -> bytes:
        text = "\n".join(map(self._marked_line, data.translate(None, CONTROLS).split(b"\n")))
        text = _TIME.sub(":", _BEFORE_NUMBER.sub("", text)).replace(f"{_KIN} {_KIN}", "")
        text = _DEGREES.sub("°", text)
        text = text.replace(" " + _CLING, _CLING).replace(_CLING + " ", "")
        return text.encode().translate(None, CONTROLS)

    def _marked_line(self, line: bytes) -> str:
        forms = list(map(self._forms.__getitem__, line.split()))
        if _PAIRED not in (text := " ".join(forms)):
            return text
        tokens = [form.strip(_CLING + _PAIRED) for form in forms]
        closed = set(CLOSING_TAG.findall(text))
        for i, form in enumerate(forms) if closed else ():
            if (tag := _OPENING_TAG.match(form)) and tag[1] in closed:
                forms[i] += _CLING
        for i, (left, right) in sides_of_quotes(tokens, self._language).items():
            forms[i] = _CLING * left + tokens[i] + _CLING * right
        return " ".join(forms)

    def _form(self, spelling: bytes) -> str:
        token = unescape(spelling.decode()) if self._escaped else spelling.decode()
        if token.isascii() and token.isalnum():
            return token
        if token in _FORMS:
            return _FORMS[token]
        if token in QUOTES:
            return _PAIRED + token
        if is_protected(token):
            return _tag_form(token) if is_tag(token) else token
        if len(token) == 1 and unicodedata.category(token) == "Sc":
            return token + _AMOUNT
        unspaced = _CLING if self._language in UNSPACED_LANGUAGES else _KIN
        if _WIDE_MARK.fullmatch(token):
            opens = unicodedata.category(token) == "Ps"
            return unspaced + token + _CLING if opens else _CLING + token + unspaced
        if _CLOSING_MARK.fullmatch(token):
            return _CLING + token
        if has_unspaced(token):
            return unspaced + token + unspaced
        spaced = self._rules.detokenize(["a", token, "a"], unescape=False)
        return _CLING * (spaced[1] != " ") + token + _CLING * (spaced[-2] != " ")


def _tag_form(tag: str) -> str:
    return (_CLING if tag.startswith("</") else _PAIRED) + tag
