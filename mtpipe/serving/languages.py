"""The served languages: codes and names, the system for a pair, and which one a text is in."""

import functools
from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

from babel import Locale, UnknownLocaleError

from mtpipe.documents.language_codes import distance
from mtpipe.documents.segments import LETTER
from mtpipe.errors import UserError
from mtpipe.serving.fields import check_size
from mtpipe.serving.turns import SharedSystem
from mtpipe.text.language import base_language

AUTO = "auto"
_OLD_CODES = {"zt": "zh-Hant", "pb": "pt-BR"}  # LibreTranslate's own, which clients still send
_LONGEST_CODE, _SAMPLE = 64, 2000  # characters


class Detection(NamedTuple):
    confidence: float  # from 0 to 100
    language: str


class Languages:
    def __init__(self, systems: Sequence[SharedSystem]) -> None:
        self._systems: dict[tuple[str, str], SharedSystem] = {}
        for system in systems:
            if self._systems.setdefault(system.languages, system) is not system:
                cause = "is a second system from {} to {}".format(*system.languages)
                raise UserError(f"{cause}; serve it on another port", system.translator.folder)
        self.pairs = list(self._systems)
        self.codes = list(dict.fromkeys(code for pair in self.pairs for code in pair))

    def __str__(self) -> str:
        return ", ".join(f"{source} to {target}" for source, target in self.pairs)

    def targets(self, code: str) -> list[str]:
        return [target for source, target in self.pairs if source == code]

    def systems(self, source: str, target: str) -> dict[str, SharedSystem]:
        """By source language: the closest one or, for `auto`, one for each that has the target."""
        fits = []
        for pair in self.pairs:
            into, out_of = _gap(target, pair[1]), 0 if source == AUTO else _gap(source, pair[0])
            if into is not None and out_of is not None:
                fits.append((into + out_of, pair))
        if not fits:
            raise UserError(f"no system translates {source} to {target}; this server has {self}")
        found: dict[str, SharedSystem] = {}
        for _, pair in sorted(fits)[: None if source == AUTO else 1]:
            found.setdefault(pair[0], self._systems[pair])
        return found


def _gap(wanted: str, served: str) -> int | None:
    check_size("a language code", len(wanted), _LONGEST_CODE)
    return 0 if wanted == served else distance(_OLD_CODES.get(wanted.lower(), wanted), served)


def described(code: str) -> dict[str, Any]:
    try:
        name = Locale.parse(code.replace("-", "_")).english_name
    except (ValueError, UnknownLocaleError):
        name = None
    return {"code": code, "name": name or code}


def detect(text: str, codes: Sequence[str]) -> list[Detection]:
    """The likeliest first. A language that the detector lacks stands for all those not served."""
    if not LETTER.search(text):
        return [Detection(0.0, code) for code in codes]
    chances = dict(_detector().rank(text.strip()[:_SAMPLE]))
    labels = {code: _label(code) for code in codes}
    chances[None] = sum(chance for label, chance in chances.items() if label not in labels.values())
    sharing = Counter(labels.values())
    total = sum(chances[label] for label in sharing) or 1
    shares = {code: chances[label] / sharing[label] / total for code, label in labels.items()}
    ranked = sorted(codes, key=lambda code: -shares[code])
    return [Detection(round(100 * shares[code], 1), code) for code in ranked]


@functools.cache
def _label(code: str) -> str | None:
    base = base_language(code)
    gaps = ((distance(base, label), label) for label in _detector().labels)
    return min((pair for pair in gaps if pair[0] is not None), default=(0, None))[1]


@functools.cache
def _detector() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
