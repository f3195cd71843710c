"""The text layer of a system with a pretrained network, which reads and writes raw text.

Its output is mended only where a promise is at stake. Its spacing and case are left as they are.
"""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path

import regex

from mtpipe.documents.segments import LETTER
from mtpipe.neural.pretrained.network import open_pieces
from mtpipe.system.description import Description
from mtpipe.system.engines.engine import Raw, Translation
from mtpipe.system.engines.pretrained import NETWORK
from mtpipe.system.markup.literals import Literal, Span
from mtpipe.system.sentences.items import Item, Token, linked_tokens, settled
from mtpipe.system.sentences.layers import RawTextLayer, Translate
from mtpipe.system.sentences.numbers import digits, with_numbers
from mtpipe.system.sentences.punctuation import keep_ending
from mtpipe.system.sentences.quotations import paired
from mtpipe.system.sentences.records import Prepared, Source
from mtpipe.system.sentences.showing import STAND_IN, Showing, starts_with_capital
from mtpipe.system.spelling import decode
from mtpipe.text.case import capitalised, upper
from mtpipe.text.language import base_language
from mtpipe.text.normal import normal
from mtpipe.text.pairs import family
from mtpipe.text.protected import is_protected

_SHOUTED = regex.compile(r"\P{Ll}*?\p{Lu}{3}[^\p{Ll}\s]*+\s\P{Ll}*?\p{Lu}{3}\P{Ll}*+")
_FIGURE = regex.compile(r"\d++(?:[.,'\p{Zs}]\d++)*+")


class PretrainedLayer(RawTextLayer):
    one_sentence = True  # given two, a network often drops one

    def __init__(
        self,
        folder: Path,
        description: Description,
        translate: Translate,
        network: Path | None = None,
    ) -> None:
        super().__init__(folder, description, translate)
        self._showing = Showing(open_pieces(network or folder / NETWORK).spells)
        self._target = base_language(description.target)

    def find(self, text: str, columns: bool) -> list[Span]:
        return self._showing.with_illegible(text, super().find(text, columns))

    def examples(self, source: str, target: str) -> Iterable[tuple[str, str]]:
        """What the network should learn from a pair of the corpus."""
        return self._showing.examples(source, target, partial(self.find, columns=False))

    def read(self, sources: Sequence[Source]) -> list[Prepared]:
        return list(map(self._with_raw, sources, super().read(sources)))

    def _with_raw(self, source: Source, prepared: Prepared) -> Prepared:
        text = source.text
        if _SHOUTED.fullmatch(text) and len(text.lower()) == len(text):
            text = text.capitalize()
        shown = self._showing.show(text, source.codes)
        spans = [(shown.places[start], shown.places[end]) for start, end in prepared.spans]
        names = dict(zip(source.codes, shown.items))

        def write(translation: Translation) -> str:
            tokens, gaps = self._spaced_tokens(prepared, translation)
            texts = (names[t.code] if t.code in names else t.written or t.text for t in tokens)
            return "".join(map(str.__add__, gaps, texts))

        raw = Raw(shown.text if LETTER.search(text) else "", spans, shown.items, write)
        return prepared._replace(sentence=prepared.sentence._replace(raw=raw))

    def _spaced_tokens(
        self, prepared: Prepared, translation: Translation
    ) -> tuple[list[Token], list[str]]:
        if translation.gaps is None:
            return super()._spaced_tokens(prepared, translation)
        words = list(map(decode, translation.words))
        written = linked_tokens(words, translation.links, len(prepared.seen))
        if not any(word[0].isalnum() for word in words):  # then the source is copied
            return super()._spaced_tokens(prepared, Translation([]))
        tokens = self._mended(list(written), prepared)
        gaps = list(_known_gaps(tokens, written, translation.gaps))
        usual = self._spacer.gaps(tokens, prepared) if None in gaps else []
        return tokens, [usual[n] if gap is None else gap for n, gap in enumerate(gaps)]

    def _mended(self, tokens: list[Token], prepared: Prepared) -> list[Token]:
        if prepared.items:
            tokens = _with_items(tokens, prepared)
        tokens = [token for token in tokens if token.kept or not _is_invented(token, prepared)]
        carried = {i for item in prepared.items for i in range(item.start, item.end)}
        figures = [i for i, w in enumerate(prepared.forms) if w.isdecimal() and i not in carried]
        if figures:
            tokens = with_numbers(tokens, prepared.forms, figures, lambda _: "")
        tokens = keep_ending(self._paired(tokens, prepared), prepared, self._typography)
        if _SHOUTED.fullmatch(prepared.text):
            for token in tokens:
                token.text = token.text if token.kept else upper(token.text, self._target)
        elif tokens and tokens[0].term and _starts_with_capital(prepared):
            tokens[0].text = capitalised(tokens[0].text, self._target)
        return tokens

    def _paired(self, tokens: list[Token], prepared: Prepared) -> list[Token]:
        """If the network wrote the source's marks in order, they stay where it put them."""
        places = sorted(at for pair in prepared.pairs for at in pair if at is not None)
        marks = [token for token in tokens if not token.kept and _kind(token.text)]
        if [_kind(token.text) for token in marks] != [_kind(prepared.forms[at]) for at in places]:
            return paired(tokens, prepared, self._typography)
        if not marks:
            return tokens
        own = paired(
            [Token(t.text, [at]) for t, at in zip(marks, places)], prepared, self._typography
        )
        restyled = dict(zip(marks, own))
        return [restyled.get(token, token) for token in tokens]


def _kind(mark: str) -> str:
    return family(normal(mark)).replace("'", '"')


def _starts_with_capital(prepared: Prepared) -> bool:
    first = prepared.items[0].code if prepared.items[0].start == 0 else None
    return starts_with_capital(first) if first else prepared.text[0].isupper()


def _is_invented(token: Token, prepared: Prepared) -> bool:
    made_up = STAND_IN.fullmatch(token.text) or is_protected(token.text)
    return bool(made_up) and token.text not in prepared.text


def _with_items(tokens: list[Token], prepared: Prepared) -> list[Token]:
    assert prepared.sentence.raw
    items = [
        item._replace(words=[own]) for item, own in zip(prepared.items, prepared.sentence.raw.items)
    ]
    return settled([own for own in items if not _has_amount(tokens, own)], tokens, prepared.forms)


def _has_amount(tokens: list[Token], item: Item) -> bool:
    """The network may reword an amount, as in 5 Millionen Dollar. Only its figure is put right."""
    code = item.code
    if not isinstance(code, Literal) or code.term or not code.source:
        return False
    free = [token for token in tokens if not token.kept]
    figures, found = _FIGURE.findall(code.markup), []
    if any(token.text == item.words[0] for token in free):
        return False
    for figure in figures:
        wanted = "".join(digits(figure))
        same = (t for t in free if t not in found and "".join(digits(t.text)) == wanted)
        if (token := next((t for t in same if len(_FIGURE.findall(t.text)) == 1), None)) is None:
            return False
        found.append(token)
    for token, figure in zip(found, figures):
        token.text, token.kept = _FIGURE.sub(figure, token.text), True
        token.sources = range(item.start, item.end)
    return bool(found)


def _known_gaps(
    tokens: list[Token], written: list[Token], gaps: Sequence[str]
) -> Iterator[str | None]:
    """The network's gap before each token, unless mending has given it another neighbour."""
    places = {token: place for place, token in enumerate(written)}
    lost, last, joined = set(written).difference(tokens), -1, True
    for token in tokens:
        replaces = last + 1 < len(written) and written[last + 1] in lost
        place = places.get(token, last + 1 if replaces else None)
        yield gaps[last + 1] if joined and place == last + 1 else None
        last, joined = last if place is None else place, place is not None
