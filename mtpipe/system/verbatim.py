"""Getting URLs, placeholders, tags and words such as C++ through the decoder in one piece.

A protected item is swapped for a mask that no model knows, since prepared text has no bare
ampersand. The decoder copies such a word exactly once. Walls and zones hold the rest in place.
"""

import re
from collections import defaultdict, deque
from collections.abc import Iterable

from mtpipe.text.escapes import unescape
from mtpipe.text.filters import Memo
from mtpipe.text.protected import is_protected, is_tag

Masked = dict[bytes, deque[bytes]]  # the tokens behind each mask, in source order

MAX_SYMBOL_WORDS = 100  # on a line, since each costs a pass over it
MAX_SYMBOL_WORD_LENGTH = 40
_SYMBOL = re.compile(r"[|&_=+*#@~^\\<>\[\]{}]|%\S")
_UNNUMBERED = re.compile(r"%[^$({]*|\{(?:[!:].*)?\}")  # %s, {}
_TAG, _WALL = b"&-tag", b" <wall/> "

_protected = Memo[bytes, bool](lambda token: is_protected(unescape(token.decode())))


def symbol_words(source: str) -> list[str]:
    """The words of a raw line that are like a|b, C++ or {0}-{1}."""
    if not _SYMBOL.search(source):
        return []
    words = dict.fromkeys(word.strip(".,;:!?\"'“”„«»") for word in source.split())
    found = [w for w in words if _SYMBOL.search(w) and 1 < len(w) <= MAX_SYMBOL_WORD_LENGTH]
    return found[:MAX_SYMBOL_WORDS]


def mask(line: bytes, groups: Iterable[bytes] = ()) -> tuple[bytes, Masked]:
    """The decoder's marked-up input for a prepared line, in which `groups` of tokens stay whole."""
    tokens = line.split()
    spans = _find_groups(tokens, groups)
    masked: Masked = defaultdict(deque)
    for position, token in enumerate(tokens):
        if _protected[token]:
            tokens[position] = _mask_for(unescape(token.decode()), position)
            masked[tokens[position]].append(token)
    for start, end in reversed(spans):
        if _TAG not in tokens[start:end]:
            tokens[start:end] = [b"<zone> " + _WALL.join(tokens[start:end]) + b" </zone>"]
    # No word moves past a tag, so that a pair of tags keeps the words between them.
    return b" ".join(tokens).replace(_TAG, _WALL + _TAG + _WALL), masked


def _find_groups(tokens: list[bytes], groups: Iterable[bytes]) -> list[tuple[int, int]]:
    wanted = {tuple(group.lower().split()) for group in groups if b" " in group}
    sizes = sorted(set(map(len, wanted)), reverse=True)
    spans, end = [], 0
    for start in range(len(tokens)) if wanted else ():
        for size in sizes:
            if start >= end and tuple(map(bytes.lower, tokens[start : start + size])) in wanted:
                end = min(start + size, len(tokens))
                spans.append((start, end))
    return spans[:MAX_SYMBOL_WORDS]


def _mask_for(item: str, position: int) -> bytes:
    """Items whose order carries their meaning share a mask, and so keep that order."""
    if is_tag(item):
        return _TAG
    return b"&-argument" if _UNNUMBERED.fullmatch(item) else b"&-%d" % position


def unmask(line: bytes, masked: Masked) -> bytes:
    """Also drops the protected items that came out of the phrase table, not the source."""
    tokens = (token for token in line.split() if not _protected[token])
    return b" ".join(masked[token].popleft() if masked.get(token) else token for token in tokens)


def respace(translation: str, words: Iterable[str]) -> str:
    """Close up the copied symbol words, which detokenising leaves apart."""
    for word in words:
        if word not in translation:
            spread = " ?".join(map(re.escape, re.findall(r"[^\W_]+|.", word)))
            translation = re.sub(spread, word.replace("\\", r"\\"), translation)
    return translation
