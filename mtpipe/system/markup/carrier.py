"""Finding all that an engine should not translate in a raw text."""

import re
from collections.abc import Iterator

import regex

from mtpipe.documents.segments import Kind
from mtpipe.system.markup.chunks import carried_parts, is_plain_word
from mtpipe.system.markup.literals import AccessKey, Literal, Span, leftmost_longest
from mtpipe.system.markup.syntax import LIST_MARKER, markup, whole_syntax
from mtpipe.text.access_keys import APPENDED_KEY, find_key
from mtpipe.text.filters import Memo
from mtpipe.text.normal import Range
from mtpipe.text.protected import ITEM

# Code is written in letters that have case, so a chunk also ends at any letter without, and at
# the wide punctuation that needs no space.
_CHUNK = regex.compile(
    r"""(?V1x) (?! (?<=[\p{Lo}\p{M}--\p{Han}--\p{Hiragana}]) - )  # a hyphen, and no minus sign
               (?: [^\s\u200b\p{Lo}\p{M}[\p{P}&&[\p{ea=W}\p{ea=F}\p{ea=H}]]] \p{M}*+
                 | (?<=\d) (?: ．(?=\d) | ，(?=[０-９]{3}) )  # but for that in a number
               )++"""
)
_MARKS = regex.compile(r"[/…·\p{Term}\p{QMark}\p{Ps}\p{Pe}\p{Pd}\p{Cf}]++")
_NOT_PROSE = regex.compile(
    r"[^\p{L}\p{M}\p{Nd}\p{Term}\p{QMark}\p{Pd}()]|[:.][\w'(:]|^'\w++-|^–\d|^[»›«‹]$"
)
_FIGURE = r"\d++(?:[-.,:/]\d++)*+"
_FIGURES = regex.compile(
    rf"""(?x) (?<![^\s(\p{{QMark}}\p{{Lo}}\p{{Pd}}\p{{ea=F}}\p{{ea=W}}])
    (?: (?:\p{{Sc}}\ ?)? [-+−]? (?: \(\+?\d++\) | {_FIGURE} )
        (?: \p{{Zs}} (?:\(\d++\)\ ?|h\ )? {_FIGURE} (?![\p{{LC}}%])  # 030 1234, 10 000, 12 h 30
          | \p{{Zs}} (?:[%\p{{Sc}}]|°[CF]?) (?![\p{{LC}}\d({{])      # 5 €
        )++
      | \p{{Sc}} \p{{Zs}} {_FIGURE}                                  # $ 5
      | (?<=^[^"]{{0,300}}) \d[\d/.']*+"                             # 5'11", in no quotation
    ) (?!\p{{LC}})"""
)
_DIGIT = re.compile(r"\d")
_BEFORE_FIGURES = re.compile(r"\d(?:\"|\)|\s[^a-gi-z])|[^\w,]\s\d")  # a quick way to rule them out
# A colon or dash beside an item parts a label from its value, as in "Cannot open %s: %s".
_SEPARATOR = regex.compile(
    rf"(?<=:) ++(?=\p{{QMark}}?{ITEM})|(?<={ITEM}\p{{QMark}}?:) ++"
    rf"|(?<={ITEM}) [-–—/] | [-–—/] (?={ITEM})"
)
_JOINING_STOP = regex.compile(r"[.!?][\p{L}(\[]")
# A guillemet that stands free and has no partner is an arrow: Home » News, « Back | Next »
_ARROW = regex.compile(r"^[«‹] (?![^|]*[»›])| [»›](?<![«‹][^|]{0,999})(?: |$)")
_ORDERED = re.compile(r"%(?![%(<]|#@|\d+\$|\d+(?![\w.])|\w\w+%)[-+#'\d.*]*+[A-Za-z@]|\{[!:}%]")


class Carrier:
    def __init__(self, word_marks: regex.Pattern[str], spaced_quotes: bool = False) -> None:
        """Where quotation marks are spaced, one at an edge has its partner on another line."""
        self._spaced_quotes = spaced_quotes
        self._parts = Memo[str, list[Range]](lambda chunk: carried_parts(chunk, word_marks))
        self._prose = Memo[str, bool](
            lambda word: (
                is_plain_word(word) or not (_NOT_PROSE.search(word) or any(self._ranges(word)))
            )
        )

    def find(self, text: str, columns: bool) -> list[Span]:
        """In order, and never overlapping. With `columns`, runs of spaces are layout."""
        if spans := whole_syntax(text):
            return spans
        figures = _DIGIT.search(text) is not None and _BEFORE_FIGURES.search(text) is not None
        if not figures and self._is_prose(text) and not (columns and "  " in text):
            return []
        spans = markup(text, columns)
        masked = _masked(text, spans)
        if key := _access_key(masked):
            spans.append(key)
            masked = masked[: key.start] + "x" * (key.end - key.start) + masked[key.end :]
        runs = _FIGURES.finditer(masked) if figures else ()
        ranges = _united([*self._ranges(masked), *(run.span() for run in runs)])
        spans = leftmost_longest([*(_carried(text, masked, *own) for own in ranges), *spans])
        gaps = [gap.span() for gap in _SEPARATOR.finditer(_masked(text, spans))]
        arrows = (arrow.span() for arrow in _ARROW.finditer(text))
        gaps += ((a, b) for a, b in arrows if not self._spaced_quotes or 0 < a < b < len(text))
        return leftmost_longest(
            spans + [Span(a, b, Literal(Kind.BREAK, text[a:b])) for a, b in gaps]
        )

    def _is_prose(self, text: str) -> bool:
        """Most text is, and needs no more thought."""
        plain = text.isprintable() and not LIST_MARKER.match(text)
        return plain and all(map(self._prose.__getitem__, text.split()))

    def _ranges(self, text: str) -> Iterator[Range]:
        for chunk in _CHUNK.finditer(text):
            if parts := self._parts[chunk[0]]:
                start, end = chunk.span()
                # Marks that touch a script without case are its punctuation.
                if _stands_alone(text, start, end) or not _MARKS.fullmatch(chunk[0]):
                    yield from ((start + a, start + b) for a, b in parts)


def _access_key(label: str) -> Span | None:
    if "_" not in label and "&" not in label:
        return None
    if (key := APPENDED_KEY.search(label)) and label[: key.start()][-1:].isalnum():
        code = AccessKey(Kind.POINT, key["mark"], source=key["mark"] + key["letter"], appended=True)
    elif key := find_key(label):
        code = AccessKey(Kind.POINT, key["mark"], source=key[0])
    else:
        return None
    return Span(key.start(), key.end(), code)


def _united(ranges: list[Range]) -> list[Range]:
    united: list[Range] = []
    for start, end in sorted(ranges):
        if united and start < united[-1][1]:
            start, end = united[-1][0], max(end, united.pop()[1])
        united.append((start, end))
    return united


def _masked(text: str, spans: list[Span]) -> str:
    """As long as the text, with ITEMs for what is like a word, and line ends for other markup."""
    parts: list[str] = []
    at = 0
    for start, end, code in spans:
        parts += (text[at:start], (ITEM if code.kind is Kind.WORD else "\n") * (end - start))
        at = end
    return "".join(parts) + text[at:]


def _stands_alone(text: str, start: int, end: int) -> bool:
    return not (text[start - 1 : start] + text[end : end + 1]).strip()


def _carried(text: str, masked: str, start: int, end: int) -> Span:
    """Symbols that stand alone, such as an arrow or an emoji, part what is on their two sides."""
    own = text[start:end]
    symbols = not any(c.isalnum() or c in (ITEM, "#") for c in masked[start:end])
    parts = symbols and (_stands_alone(masked, start, end) or _JOINING_STOP.match(masked, start))
    ordered = "://" not in own and _ORDERED.search(own) is not None
    return Span(start, end, Literal(Kind.BREAK if parts else Kind.WORD, own, ordered=ordered))
