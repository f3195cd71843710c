"""Sentence boundaries, in any script.

Unicode says which marks end a sentence. Each is a boundary unless the sentence plainly goes on, or
the mark is a full stop that belongs to its word. Quotations are cut like other text, since a
translation that quotes differently would otherwise not match.
"""

from functools import lru_cache

import regex
import sentencex

from mtpipe.text.language import base_language
from mtpipe.text.whitespace import one_line

# Unicode's list lacks the ellipsis and the stops of Greek and Tibetan, and has the Burmese comma.
# Ethiopic's stop is often typed as two word dividers, and the danda as a bar.
_STOP = r"""[\p{Sentence_Terminal}…\u037e།--\u104a] | ፡፡
    | ;(?<=\p{Greek}{2};) | \|(?<=[\p{Devanagari}\p{Bengali}]\s?\|)"""
_CLOSER = r"""[\p{Pe}\p{Pf}"'\u200b] | \p{Pi}(?!\S) | \s[\p{Pe}\p{Pf}](?!\w)"""
_CANDIDATE = regex.compile(rf"(?V1x) ((?:{_STOP})++) ((?:{_CLOSER})*+) (\s*+)")
_WORD_BEFORE = regex.compile(r"(?r)[\w.]{0,20}")
_WORD_AFTER = regex.compile(r"\W{0,20}+(\w{1,30})")
_AMBIGUOUS = ".!?…;|．"  # these also stand inside words, numbers and sentences
_CJK = regex.compile(r"[\p{scx=Han}\p{scx=Hiragana}\p{scx=Katakana}]")
# Unicode's class leaves out Georgian, whose sentences start with no capital. iPhone may start one.
_LOWER_CASE = regex.compile(r"\p{Sentence_Break=Lower}\P{Lu}*")
_COMMA = regex.compile(r"(?V1)[\p{Sentence_Break=SContinue}--\p{Pd}]")
_PARTICLE = regex.compile("と|って|など|[をのが]|ល។")  # Japanese after a quotation; Khmer's "etc."

_ITEM_NUMBER = regex.compile(r"(?:\w\.)?[\d.]{1,12}")
_INITIALS = regex.compile(
    r"""(?V1x) [\p{Lu}\p{Arabic}\p{Hebrew}] | MM
    | (?: (?:\p{L}\p{M}*){1,2} \. )+ (?:\p{L}\p{M}*){1,2}  # a.m.
    | (?=\p{InSC=Consonant}) (?![हथ]) \X  # one Indic syllable, but for Hindi's forms of "to be"
    | [\p{Thai}.]+  # Thai has full stops only in abbreviations
    """
)
_GERMAN = regex.compile(r"\d\d?|\p{Ll}+[bdfgkmnpstz]l")  # ordinals, and words cut short as in zzgl.
# Abbreviations from Latin, which many languages share and sentencex's lists often lack.
_LATIN = frozenset("approx aprox av avda ca excl incl inkl ing mgr nr prof tel".split())
_NEARBY = 1000  # characters


def split_sentences(text: str, language: str) -> list[str]:
    """The sentences of one paragraph. Only white space is changed."""
    text = one_line(text)
    return [text[start:end] for start, end in sentence_spans(text, language)]


def sentence_spans(text: str, language: str) -> list[tuple[int, int]]:
    """Where each sentence of one paragraph starts and ends. Only white space lies outside them."""
    language = base_language(language)
    spans, start, end = [], len(text) - len(text.lstrip()), len(text.rstrip())
    for candidate in _CANDIDATE.finditer(text, start, end):
        if _ends_sentence(candidate, start, language):
            spans.append((start, candidate.start(3)))
            start = candidate.end()
    return [*spans, (start, end)] if start < end else spans


def _ends_sentence(candidate: regex.Match[str], start: int, language: str) -> bool:
    """For the sentence that began at `start`."""
    text, (at, end) = candidate.string, candidate.span()
    stops, closers, space = candidate.groups()
    following = _WORD_AFTER.match(text, end)
    if at == start or not following or _COMMA.match(text, end):
        return False
    if stops[-1] not in _AMBIGUOUS:
        return not ((closers or stops == "។") and not space and _PARTICLE.match(text, end))
    if not space:  # as in a number or an address, unless the script has no spaces
        neighbours = [at - 1] if stops[-1] in "!?" else [at - 1, end]
        return stops[-1] != "…" and all(_CJK.match(text, place) for place in neighbours)
    if _LOWER_CASE.fullmatch(following[1]):
        return stops == "." and text[at - 1].isspace()  # tokenised text may be lower-cased too
    if stops != "." or closers:
        return True
    word = _WORD_BEFORE.match(text, start, at)[0]
    if at - len(word) == start and _ITEM_NUMBER.fullmatch(word):  # 2.1. Hardware
        return False
    if len(word) <= 3 and word.isalpha() and text[end].isdigit():  # fig. 3, kl. 8
        return False
    if not _is_abbreviation(word, language):
        return True
    # An abbreviation may end a sentence too, unless it is a title or an initial.
    return not word.istitle() and _is_usually_lower(following[1], text, at)


@lru_cache(1 << 16)
def _is_abbreviation(word: str, language: str) -> bool:
    if _INITIALS.fullmatch(word) or word.lower() in _LATIN:
        return True
    if language == "de" and _GERMAN.fullmatch(word):
        return True
    # sentencex does not publish its lists, so we ask whether it would cut after the word.
    return bool(word) and len(sentencex.segment(language, f"a {word}. Xy")) == 1


def _is_usually_lower(word: str, text: str, at: int) -> bool:
    """Whether a capitalised word stands in lower case nearby, as a name would not."""
    nearby = text[max(0, at - _NEARBY) : at + _NEARBY]
    return len(word) > 1 and word.istitle() and f" {word.lower()} " in nearby
