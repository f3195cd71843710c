"""The characters that Moses's formats reserve, and the entities that stand for them in tokens."""

import re

_ENTITIES = {
    "&": "&amp;",
    "|": "&#124;",
    "<": "&lt;",
    ">": "&gt;",
    "'": "&apos;",
    '"': "&quot;",
    "[": "&#91;",
    "]": "&#93;",
    " ": "&#32;",  # ours alone: a tag with attributes is one token
}
_ESCAPES = str.maketrans(_ENTITIES)
_CHARACTERS = {entity: character for character, entity in _ENTITIES.items()}
_CHARACTERS |= {"&bar;": "|", "&bra;": "[", "&ket;": "]"}  # from early Moses
_ENTITY = re.compile("|".join(_CHARACTERS))


def escape(token: str) -> str:
    return token.translate(_ESCAPES)


def unescape(token: str) -> str:
    return _ENTITY.sub(lambda match: _CHARACTERS[match[0]], token) if "&" in token else token
