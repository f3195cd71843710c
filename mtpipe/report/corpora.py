"""The texts of a build: their sizes, what cleaning dropped, and the words that training lacks."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from mtpipe.characters import symbols
from mtpipe.files import TextFile
from mtpipe.system.description import Description
from mtpipe.text.escapes import unescape

_TEXTS = {
    "Training": "prepared/train",
    "Training, cleaned": "clean/train",
    "Monolingual": "prepared/mono",
    "Dev": "prepared/dev",
    "Test": "texts/test",  # the build keeps no prepared copy
}
_CLEAN, _HELD_OUT = "Training, cleaned", ("Dev", "Test")
_EXAMPLES, _EXAMPLE_LENGTH, _COMMONEST = 5, 300, 6
_MEANINGS = {
    "empty": "A side has no words.",
    "too short": "A side has fewer words than MIN_WORDS.",
    "too long": "A side has more words than MAX_WORDS.",
    "bad length ratio": "One side has over RATIO times the words of the other.",
    "held out": "A side is also in a dev or test set.",
    "duplicate": "It repeats an earlier pair.",
    "untranslated": "Both sides have the same words, or nearly.",
    "junk": "A side is mostly digits, marks or markup, repeats itself, or has lost letters.",
    "swapped": "Each language is on the other's side.",
    "wrong script": "A side is in a script that the rest of that side does not use.",
    "wrong language": "A side is spelled unlike the rest of that side.",
    "truncated": "A side seems to stop early.",
    "low score": "The sides do not seem to translate each other.",
    "numbers differ": "Each side has a number that the other lacks.",
    "template": "It repeats earlier pairs, but for its names.",
}


class Size(NamedTuple):
    title: str
    lines: int
    tokens: list[int | None]  # by side


class Unknown(NamedTuple):
    title: str
    tokens: float  # shares, from 0 to 1
    types: float
    commonest: list[tuple[str, int]]


class Drop(NamedTuple):
    reason: str
    pairs: int
    examples: list[tuple[str, ...]]  # line, source and target

    @property
    def meaning(self) -> str:
        return _MEANINGS.get(self.reason, "")


def survey(work: Path, description: Description) -> tuple[list[Size], list[Unknown]]:
    sizes: dict[str, Size] = {}
    unknown = []
    for side, language in enumerate((description.source, description.target)):
        known: set[bytes] = set()
        for title in _TEXTS:
            lines, tokens, counts = 0, 0, Counter[bytes]()
            for data in _prepared_text(work, description, title, language):
                words = data.split()
                lines, tokens = lines + data.count(b"\n"), tokens + len(words)
                known.update(words if title == _CLEAN else ())
                counts.update(words if title in _HELD_OUT else ())
            if lines:
                sizes.setdefault(title, Size(title, lines, [None, None])).tokens[side] = tokens
            if known and counts:
                unknown.append(_unknown(f"{title}, {language}", counts, known, description))
    return [sizes[title] for title in _TEXTS if title in sizes], unknown


def _prepared_text(
    work: Path, description: Description, title: str, language: str
) -> Iterator[bytes]:
    path = work / f"{_TEXTS[title]}.{language}"
    if not path.is_file():
        return iter(())
    text: Iterator[bytes] = (block.data for block in TextFile(path).blocks())
    if path.parent.name != "texts" or description.prepare == "none":
        return text
    if description.prepare == "characters":
        return map(symbols.split, text)
    from mtpipe.system.spelling import tokenizer_of
    from mtpipe.text.language import base_language
    from mtpipe.text.truecaser import Truecaser

    text = map(
        tokenizer_of(description, language, lowercase=description.case == "lower", normalize=True),
        text,
    )
    model = work / f"prepared/truecase.{language}"
    truecased = description.case == "true" and model.is_file()
    return map(Truecaser(TextFile(model), base_language(language)), text) if truecased else text


def _unknown(
    title: str, counts: Counter[bytes], known: set[bytes], description: Description
) -> Unknown:
    new = Counter({word: count for word, count in counts.items() if word not in known})
    commonest = [(_shown(w.decode(), description), n) for w, n in new.most_common(_COMMONEST)]
    return Unknown(title, new.total() / counts.total(), len(new) / len(counts), commonest)


def read_drops(work: Path, description: Description) -> list[Drop] | None:
    path, counts, examples = work / "clean/dropped.tsv", Counter[str](), defaultdict(list)
    if not path.is_file():
        return None
    for row in TextFile(path).lines():
        if len(cells := row.split("\t")) == 4:
            line, reason, *sides = cells
            counts[reason] += 1
            if counts[reason] <= _EXAMPLES:
                examples[reason].append((line, *(_shown(side, description) for side in sides)))
    return [Drop(reason, count, examples[reason]) for reason, count in counts.most_common()]


def _shown(text: str, description: Description) -> str:
    text = unescape(text) if description.prepare == "standard" else text
    return text if len(text) <= _EXAMPLE_LENGTH else text[:_EXAMPLE_LENGTH] + "…"
