"""Plain names for the features of a moses.ini, and for their weights."""

from collections import Counter
from collections.abc import Sequence

from mtpipe.decoder.config import BACKOFF, GENERATION, GLUE, LEXICON, LM, REORDERING, TABLE, UNKNOWN
from mtpipe.formats.moses_ini import Feature

_TITLES = {
    TABLE: "Phrase table",
    GLUE: "Glue rules",
    GENERATION: "Generation table",
    REORDERING: "Reordering model",
    LM: "Language model",
    "Distortion": "Jump distance",
    "WordPenalty": "Word count",
    "PhrasePenalty": "Phrase count",
    UNKNOWN: "Unknown words",
    BACKOFF: "Guessed words",
    LEXICON: "Lexicon",
}
_ORIENTATIONS = ("monotone", "swap", "discontinuous")
_PARTS = {
    TABLE: [
        "p(source | target)",
        "lex(source | target)",
        "p(target | source)",
        "lex(target | source)",
    ],
    REORDERING: [f"{side} {order}" for side in ("backward", "forward") for order in _ORIENTATIONS],
    BACKOFF: ["other form", "compound", "letters changed", "capital"],
    LEXICON: ["letters", "typical letters", "guess", "capital", "left out", "p(left out)"],
}


def feature_titles(features: Sequence[Feature]) -> dict[str, str]:
    """By name. Features that would share a title keep their names."""
    titles = {feature.name: _title(feature) for feature in features}
    counts = Counter(titles.values())
    return {name: title if counts[title] == 1 else name for name, title in titles.items()}


def _title(feature: Feature) -> str:
    if feature.kind == LM and feature.settings.get("bilingual") == "1":
        return "Bilingual model"
    if feature.kind == LM and feature.settings.get("factor") == "1":
        return "Word-class model"
    if feature.kind == TABLE and feature.name.startswith("Rules"):  # as a build names it
        return "Rule table"
    if feature.kind == TABLE and feature.name.startswith("Lemma"):
        return "Lemma table"
    return _TITLES.get(feature.kind, feature.name)


def weight_titles(feature: Feature, count: int) -> list[str]:
    parts = _PARTS.get(feature.kind, [])
    return parts if len(parts) == count else [str(n + 1) if count > 1 else "" for n in range(count)]
