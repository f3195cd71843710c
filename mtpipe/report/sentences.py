"""The sentences as the page's script takes them."""

import base64
import json
import zlib
from collections.abc import Callable, Sequence
from typing import Any

import regex
from markupsafe import Markup

from mtpipe.metrics.metric import Lines
from mtpipe.report.inputs import Texts
from mtpipe.system.engines.explanation import Attention, Explanation
from mtpipe.text.filters import Memo

_TOUCH = "\0"  # between two tokens with no space; no input may hold one
_RIGHT_TO_LEFT = regex.compile(r"[\p{Bidi_Class=R}\p{Bidi_Class=AL}]")
_LEFT_TO_RIGHT = regex.compile(r"\p{Bidi_Class=L}")


def script_json(value: Any) -> Markup:
    """With no <, so that no text in it can end its script element."""
    return Markup(_json(value).replace("<", "\\u003c"))


def _json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def text_data(texts: Texts, tokenize: Callable[[str], str]) -> dict[str, Any]:
    """The texts as they were written, with the token boundaries that spaces do not show."""
    parted = Memo[str, str](lambda word: _parted(word, tokenize(word).split())).__getitem__

    def marked(lines: Lines) -> list[str]:
        return [" ".join(map(parted, line.split())) for line in lines]

    return {
        "source": texts.source or None,
        "references": list(map(marked, texts.references)),
        "outputs": list(map(marked, texts.outputs)),
        "directions": {
            "source": directions(texts.source),
            "references": list(map(directions, texts.references)),
            "outputs": list(map(directions, texts.outputs)),
        },
    }


def _parted(word: str, tokens: list[str]) -> str:
    """A word that tokenising respells, as it does &amp;, stays whole."""
    return _TOUCH.join(tokens) if "".join(tokens) == word else word


def directions(lines: Lines) -> list[str]:
    """By the count of its letters, since an Arabic line may well start with a Latin name.

    Such names are common, the more so in a text that mostly runs from the right.
    """
    right = [len(_RIGHT_TO_LEFT.findall(line)) for line in lines]
    if not any(right):
        return ["ltr"] * len(lines)
    left = [len(_LEFT_TO_RIGHT.findall(line)) for line in lines]
    usual, weight = ("rtl", 6) if sum(right) > sum(left) else ("ltr", 2)
    return [
        usual if weight * rtl == ltr else "rtl" if weight * rtl > ltr else "ltr"
        for rtl, ltr in zip(right, left)
    ]


def explanation_json(sentences: Sequence[Explanation]) -> str:
    rounded = [s._replace(attention=s.attention and _rounded(s.attention)) for s in sentences]
    return _json(rounded) if rounded else ""


def packed(explanation: str) -> str:
    """Under half the size. The browser unpacks one only when it is opened."""
    return base64.b64encode(zlib.compress(explanation.encode(errors="replace"), 2)).decode()


def _rounded(attention: Attention) -> Attention:
    weights = [[round(float(weight), 2) or 0 for weight in row] for row in attention.weights]
    return attention._replace(weights=weights)
