"""The sentences as the page's script takes them."""

import json
import unicodedata
from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any

from markupsafe import Markup

from mtpipe.metrics.metric import Lines
from mtpipe.report.inputs import Texts
from mtpipe.system.engines.explanation import Attention, Explanation
from mtpipe.text.filters import Memo

_TOUCH = "\0"  # between two tokens with no space; no input may hold one
_SAMPLE = 200


def script_json(value: Any) -> Markup:
    """One line of JSON with no <, so that no text in it can end its script element."""
    text = json.dumps(value, ensure_ascii=False, separators=(",", ":"))
    return Markup(text.replace("<", "\\u003c"))


def text_data(texts: Texts, tokenize: Callable[[str], str]) -> dict[str, Any]:
    """The texts as they were written, with the token boundaries that spaces do not show."""
    parted = Memo[str, str](lambda word: _parted(word, tokenize(word).split())).__getitem__

    def marked(lines: Lines) -> list[str]:
        return [" ".join(map(parted, line.split())) for line in lines]

    target = [*texts.references, *texts.outputs][0]
    return {
        "source": texts.source or None,
        "references": list(map(marked, texts.references)),
        "outputs": list(map(marked, texts.outputs)),
        "directions": {"source": direction(texts.source), "target": direction(target)},
    }


def _parted(word: str, tokens: list[str]) -> str:
    """A word that tokenising respells, as it does &amp;, stays whole."""
    return _TOUCH.join(tokens) if "".join(tokens) == word else word


def direction(lines: Lines) -> str:
    """That of the text as a whole, since an Arabic line may well start with a Latin name."""
    sample = "".join(line[:_SAMPLE] for line in lines[:: 1 + len(lines) // _SAMPLE])
    kinds = Counter(map(unicodedata.bidirectional, sample))
    return "rtl" if 2 * (kinds["R"] + kinds["AL"]) > kinds["L"] else "ltr"


def explanation_json(sentences: Sequence[Explanation]) -> Markup:
    rounded = [s._replace(attention=s.attention and _rounded(s.attention)) for s in sentences]
    return script_json(rounded)


def _rounded(attention: Attention) -> Attention:
    weights = [[round(float(weight), 2) or 0 for weight in row] for row in attention.weights]
    return attention._replace(weights=weights)
