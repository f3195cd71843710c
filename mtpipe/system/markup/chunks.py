"""Words are translated, and the rest is carried as it stands.

A *chunk* is a stretch of text between white space. If it is a word, with any sentence punctuation
round it, it goes to the engine. Any other chunk is carried, be it a path, a smiley, a price or
something that nobody has thought of yet. So this file says what words are, and lists nothing else.
"""

import regex

from mtpipe.text.normal import Range, normal
from mtpipe.text.protected import ITEM

LONGEST_WORD = 100  # characters

_LETTER = r"[\p{L}\p{M}\p{Cf}]"
_WORD = r"[\p{L}\p{M}\p{Nd}\p{Cf}]++"
_WORDS = regex.compile(
    rf"""(?x) \d++
    | (?!\d++[.,]\d) (?=.*?\p{{L}}) {_WORD}  # 3.5GB is an amount
      (?: (?: [-'.,·–—―…] | \.\.++ | --      # marks that join words,
          | (?<={_LETTER}{{2}}) (?: [;!?] | [,:.]?" | :(?=\p{{Lu}}\p{{Ll}}) )  # or lack their space
          ) {_WORD} )*+ -?
    | (?:{_WORD}-)? {_LETTER}{{2,}}+ / {_LETTER}{{2,}}+ (?:-{_WORD})?  # and/or, but not km/h
    | \p{{Lu}}\p{{Ll}}++ (?: / \p{{Lu}}\p{{Ll}}++ )++
    """
)
# Beside a placeholder or a sign, a letter or two are more likely a unit or a formula than a word.
_WORD_BESIDE_SIGN = regex.compile(
    rf"""(?x) [-'("]? (?:{_WORD}[-'])*+ {_LETTER}{{3,}}+ [-'.,:;!?)"]*+
    | \p{{Ll}}{{2}}[.,!?] | '\p{{L}}++ | \p{{L}}++'"""
)
# Signs that may stand on a word, unlike those of ASCII, which make it code. ITEM is one of them.
_SIGNS = regex.compile(r"(?V1)(?:[[\p{So}\p{No}\p{Cc}\p{Sk}†‡]--[\^`°]][\p{M}\u200d]*+)++|\*++$")
_OPENERS = regex.compile(r"(?V1)(?:[[\p{Ps}\p{QMark}¿¡—―…\p{Cf}]--[{]]|–(?!\d))*+")
_CLOSERS = regex.compile(r"(?V1r)[[\p{Pe}\p{QMark}\p{Term}–—―…\p{Cf}]--[}]]*+")
_PUNCTUATION = regex.compile(  # with the few signs that are read aloud as words
    r"""(?x) (?![\\#@*_{}]) \p{P} | -++ | [.!?…]++
    | [.,!?]*+ \p{QMark} [\p{QMark}\p{Term}\p{Pe}…]*+  # but :'( is a face
    | [&§°/] | [%\p{Sc}] [.,:;!?)]*+ |"""
)
_STOP_WITHOUT_SPACE = regex.compile(
    r"""(?x) (?<= ^ (?!\p{Lu}\p{Ll}\.) [\p{L}\d']{2,30} )  # but Mr.Smith is one name
    [.!?] (?= \p{Lu}[\p{Ll}']++ $ | [(\[]\p{L}{3} )"""
)
_DECIMAL = regex.compile(r"\d++(?:[.,٫٬]\d++)++(?=(?:-\p{L}{3,}+)*+$)")  # also in 2.5-hour
_FILE_NAME = regex.compile(r"\p{L}{3}\.\p{Ll}{2}")  # abbreviations have shorter parts, as Ph.D.
_MENTION = regex.compile(
    r"\(\K\p{Lu}(?=\))|\(?\p{QMark}\K[^\w\p{QMark}](?=\p{QMark})"
)  # (C) or "."
_ISOLATES = "\u2066\u2067\u2068"  # each ends at U+2069


def is_plain_word(chunk: str) -> bool:
    """A quick answer for most chunks."""
    return chunk.rstrip(".,").isalpha() and len(chunk) <= LONGEST_WORD


def carried_parts(chunk: str, word_marks: regex.Pattern[str]) -> list[Range]:
    """`word_marks` finds the marks that the language uses as letters."""
    if is_plain_word(chunk):
        return []
    if mention := _MENTION.match(chunk):
        return [mention.span()]
    if not any(character.isalnum() or character == ITEM for character in chunk):
        if _PUNCTUATION.fullmatch(normal(chunk).strip()):
            return []
        closers = "" if chunk.isascii() else _CLOSERS.match(chunk)[0]  # after ™, but not in :-)
        return [(0, len(chunk.removesuffix(closers)) or len(chunk))]
    start, end = _core(chunk)
    parts = _carried_of_core(chunk[start:end], word_marks)
    return [(start + a, start + b) for a, b in parts]


def _core(chunk: str) -> Range:
    """The chunk without the sentence's punctuation. That of save(), [[a]] or std:: is code."""
    start, end = _OPENERS.match(chunk).end(), _CLOSERS.match(chunk).start()
    if (double := chunk.find("[[", 0, start)) >= 0:
        start = double
    if chunk.startswith("::", end):
        end += 2
    elif (quote := chunk[end : end + 1]) in ("'", '"') and f"={quote}" in chunk[start:end]:
        end += 1
    for opening, closing in "()", "[]":
        unclosed = chunk.count(opening, start, end) - chunk.count(closing, start, end)
        while unclosed > 0 and (at := chunk.find(closing, end)) >= 0:
            end, unclosed = at + 1, unclosed - 1
        while unclosed < 0 and (at := chunk.rfind(opening, 0, start)) >= 0:
            start, unclosed = at, unclosed + 1
    if start and chunk[start - 1] in _ISOLATES and chunk[end : end + 1] == "\u2069":
        return start - 1, end + 1
    return start, end


def _carried_of_core(core: str, word_marks: regex.Pattern[str]) -> list[Range]:
    if part := _STOP_WITHOUT_SPACE.search(core) or _DECIMAL.match(core):
        return [part.span()]
    if len(core) <= LONGEST_WORD and _WORDS.fullmatch(word_marks.sub("a", normal(core))):
        return [(0, len(core))] if _FILE_NAME.search(core) else []
    rest = list(filter(None, _SIGNS.split(core)))
    if rest and all(_WORD_BESIDE_SIGN.fullmatch(normal(own)) for own in rest):
        signs = [sign.span() for sign in _SIGNS.finditer(core)]  # {start}here{end}, book™
        return signs or [(0, len(core))]
    return [(0, len(core))]
