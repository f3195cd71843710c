"""Getting URLs, placeholders and tags through the decoder unchanged, once each.

Each is swapped for a mask that no model knows, since prepared text has no bare ampersand. The
decoder copies such a word exactly once.
"""

import re
from collections import defaultdict, deque

from mtpipe.text.escapes import unescape
from mtpipe.text.filters import Memo
from mtpipe.text.protected import is_protected, is_tag

Masked = dict[bytes, deque[bytes]]  # the tokens behind each mask, in source order

MAX_SYMBOL_WORDS = 100  # on a line; each costs a pass over it
_UNNUMBERED = re.compile(r"%[^$({]*|\{(?:[!:].*)?\}")  # %s, {}
_SYMBOL = re.compile(r"[|&_=+*#@~^\\<>\[\]{}]|%.")

_protected = Memo[bytes, bool](lambda token: is_protected(unescape(token.decode())))


def mask(line: bytes) -> tuple[bytes, Masked]:
    tokens = line.split()
    masked: Masked = defaultdict(deque)
    for position, token in enumerate(tokens):
        if _protected[token]:
            tokens[position] = _mask_for(unescape(token.decode()), position)
            masked[tokens[position]].append(token)
    return b" ".join(tokens), masked


def _mask_for(item: str, position: int) -> bytes:
    """Items whose order carries their meaning share a mask, and so keep that order."""
    if is_tag(item):
        return b"&-tag"
    return b"&-argument" if _UNNUMBERED.fullmatch(item) else b"&-%d" % position


def unmask(line: bytes, masked: Masked) -> bytes:
    """Also drops the protected items that came out of the phrase table, not the source."""
    tokens = (token for token in line.split() if not _protected[token])
    return b" ".join(masked[token].popleft() if masked.get(token) else token for token in tokens)


def respace(translation: str, source: str) -> str:
    """Close up copied words such as a|b, C++ and {0}-{1}, which detokenising leaves apart."""
    if not _SYMBOL.search(source):
        return translation
    words = dict.fromkeys(word.strip(".,;:!?\"'“”„«»") for word in source.split())
    symbolic = [word for word in words if _SYMBOL.search(word) and len(word) < 200]
    for word in symbolic[:MAX_SYMBOL_WORDS]:
        if word not in translation:
            spread = " ?".join(map(re.escape, re.findall(r"[^\W_]+|.", word)))
            translation = re.sub(spread, word.replace("\\", r"\\"), translation)
    return translation
