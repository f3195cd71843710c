"""A pretrained network as an engine. It reads and writes raw text, and links words by attention."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

import numpy as np
import regex

from mtpipe.documents.segments import LETTER
from mtpipe.neural.pretrained.network import BEAM, Network, Written
from mtpipe.ragged import Array
from mtpipe.system.engines.engine import Link, Raw, Sentence, Translation, distinct
from mtpipe.system.engines.explanation import Attention, Explanation, RunnerUp, Shown, Span
from mtpipe.system.engines.feature_explanations import DIGITS, RUNNERS_UP
from mtpipe.system.spelling import encode
from mtpipe.text.normal import normal
from mtpipe.text.segmenter import UNSPACED

NETWORK = "network"  # its folder in a system

_LETTER = rf"[[\p{{L}}\p{{M}}\p{{N}}\u200c\u200d]--{UNSPACED}]"
_WORD = regex.compile(
    rf"""(?V1x) \d{{1,3}} (?:\p{{Zs}}\d{{3}})++ (?:,\d++)? (?!{_LETTER})
    | {_LETTER}++ (?: (?: [-'’] | (?<=\d)[.,:/](?=\d) ) {_LETTER}++ )*+
    | \.\.++ | \S\p{{M}}*+"""
)
_IN_WORD = regex.compile(rf"(?V1){_LETTER}")
_LOSS = 1.0  # taken from the log probability of each piece, for each thing that is lost
_LEAST_STEM = 4  # characters of a term that may take an ending
_LEAST_LINK = 0.5  # of the best weight that either of its words has
_SAME_WORD = 0.5  # what being spelled alike adds to the attention


class PretrainedEngine:
    batch_bytes, callers = 1 << 16, 1

    def __init__(self, folder: Path, threads: int, shown: Shown) -> None:
        self.network, self.threads, self._shown = Network(folder, threads), threads, shown

    def translate(self, sentences: Sequence[Sentence]) -> list[Translation]:
        return [best for [best] in self.n_best(sentences, 1)]

    def n_best(self, sentences: Sequence[Sentence], n: int) -> list[list[Translation]]:
        return [
            distinct([self.translation(sentence, one) for one in several])
            for sentence, several in zip(sentences, self.search(sentences, n))
        ]

    def search(self, sentences: Sequence[Sentence], n: int) -> list[list[Written]]:
        """Those that lose the fewest terms, placeholders and brackets come first."""
        raws = list(map(self._raw, sentences))
        beams = self.network.translate([raw.text for raw in raws], max(n, BEAM))
        return [
            sorted(beam, key=partial(_score, raw), reverse=True)[:n]
            for raw, beam in zip(raws, beams)
        ]

    def explain(self, sentences: Sequence[Sentence]) -> list[Translation]:
        """With where the network looked as it wrote each word, and the rest of its beam."""
        explained = []
        for sentence, (found, *others) in zip(sentences, self.search(sentences, RUNNERS_UP)):
            best = self.translation(sentence, found)
            raw = self._raw(sentence)
            margins = (round(_score(raw, own) - best.score, DIGITS) for own in others)
            explanation = Explanation(
                list(map(self._shown, sentence.words)),
                [word.decode() for word in best.words],
                best.links,
                runners_up=[RunnerUp(own.text.split(), m, []) for own, m in zip(others, margins)],
                attention=self.attention(sentence, found),
            )
            explained.append(best._replace(explanation=explanation))
        return explained

    def attention(self, sentence: Sentence, found: Written) -> Attention:
        raw = self._raw(sentence)
        spans = word_spans(found.text, raw.items)
        source, target = list(map(self._shown, sentence.words)), [found.text[a:b] for a, b in spans]
        return Attention.rounded(source, target, _by_word(found, raw.spans, spans))

    def translation(self, sentence: Sentence, found: Written) -> Translation:
        raw = self._raw(sentence)
        spans = word_spans(found.text, raw.items)
        source, target = [raw.text[a:b] for a, b in raw.spans], [found.text[a:b] for a, b in spans]
        ends = [0, *(end for _, end in spans)]
        return Translation(
            list(map(encode, target)),
            list(_links(source, target, _by_word(found, raw.spans, spans))),
            score=_score(raw, found),
            gaps=[found.text[end:start] for end, (start, _) in zip(ends, spans)],
        )

    def _raw(self, sentence: Sentence) -> Raw:
        """The text layer may ask about a bare word."""
        if sentence.raw:
            return sentence.raw
        text = self._shown(b" ".join(sentence.words))
        return Raw(text, [(0, len(text))] * len(sentence.words), [], str)


def _score(raw: Raw, found: Written) -> float:
    return found.score / found.length - _LOSS * _losses(raw, found)


def _losses(raw: Raw, found: Written) -> int:
    """Figures are not counted, since each language has its own way to write them."""
    wanted = Counter(filter(LETTER.search, [item.lower() for item in raw.items]))
    text = normal(found.text).lower()
    wanted["("] = raw.text.count("(")
    return sum(max(count - text.count(item), 0) for item, count in wanted.items())


def word_spans(text: str, items: Sequence[str] = ()) -> list[Span]:
    """Words, marks and items. In a script without spaces, each character is a word."""
    spans: list[Span] = []
    at = 0
    for start, end in sorted(_copies(text, items), key=lambda span: (span[0], -span[1])):
        if start >= at:
            spans += [*(word.span() for word in _WORD.finditer(text, at, start)), (start, end)]
            at = end
    return spans + [word.span() for word in _WORD.finditer(text, at)]


def _copies(text: str, items: Sequence[str]) -> Iterator[Span]:
    for item in set(items):
        before = r"(?<!\d[.,]?)" if item[0].isdecimal() else ""
        after = r"(?![.,]?\d)" if item[-1].isdecimal() else ""
        if _IN_WORD.match(item) and not item[-1].isdecimal():
            before += rf"(?<!{_LETTER})"
            after += rf"(?!{_LETTER})" * (len(item) < _LEAST_STEM)
        pattern = rf"(?V1i){before}{regex.escape(item)}{after}"
        yield from (copy.span() for copy in regex.finditer(pattern, text))


def _by_word(found: Written, sources: Sequence[Span], targets: Sequence[Span]) -> Array:
    """(target word, source word). Each row sums to 1."""
    weights = (
        _overlaps(targets, found.targets) @ found.attention @ _overlaps(found.sources, sources)
    )
    return weights / (weights.sum(axis=1, keepdims=True) + 1e-9)


def _overlaps(rows: Sequence[Span], columns: Sequence[Span]) -> Array:
    one, other = (np.array(spans, int).reshape(-1, 2) for spans in (rows, columns))
    return ((one[:, :1] < other[:, 1]) & (other[:, 0] < one[:, 1:])).astype(np.float32)


def _links(source: list[str], target: list[str], weights: Array) -> Iterator[Link]:
    """A word that draws attention from everywhere counts less. Marks are linked only to marks."""
    if not weights.size:
        return
    sources, targets = (np.array([word.lower() for word in side]) for side in (source, target))
    marks = [np.array([not any(map(str.isalnum, w)) for w in side]) for side in (source, target)]
    weights = weights * (marks[1][:, None] == marks[0]) / np.sqrt(weights.sum(axis=0) + 1e-9)
    weights = weights / (weights.sum(axis=1, keepdims=True) + 1e-9)
    weights += _SAME_WORD * (targets[:, None] == sources)
    of_target, of_source = weights.max(axis=1, keepdims=True), weights.max(axis=0)
    fair = (weights >= _LEAST_LINK * np.maximum(of_target, of_source)) & (weights > 0)
    strong = fair & (weights == of_target)
    strong |= fair & (weights == of_source) & ~strong.any(axis=0)  # as in a compound
    yield from zip(*(side.tolist() for side in np.nonzero(strong.T)))
