"""White space that means nothing: runs of it, and the breaks of wrapped lines."""

import re

_BREAK = re.compile(r"(?<![ \t])[ \t]*+\n[ \t\n]*")
_UNSPACED = "[\u3000-\u30ff\u3400-\u9fff\uff00-\uff60]"  # Chinese and Japanese
_UNSPACED_BREAK = re.compile(f"(?<={_UNSPACED})\n(?={_UNSPACED})")
# Punctuation that is attached to its word. In segmented text it stands alone.
_UNSPACED_END = re.compile(rf"(?:{_UNSPACED}[^\w\s]+|\S[。！？][^\w\s]*)$")


def one_line(text: str) -> str:
    """Every run of white space, of any kind, as one space."""
    if text.isprintable() and "  " not in text:  # no white space is printable but the space
        return text.strip()
    return " ".join(text.split())


def join_wrapped(text: str) -> str:
    """Each line break, with the white space round it, as one space."""
    if "\n" not in text:
        return text
    return _UNSPACED_BREAK.sub("", _BREAK.sub("\n", text)).replace("\n", " ")


def join_sentences(sentences: list[str]) -> str:
    """Chinese and Japanese leave no space after a sentence. Thai and its neighbours do."""
    ended = (text if _UNSPACED_END.search(text[-8:]) else text + " " for text in sentences[:-1])
    return "".join([*ended, *sentences[-1:]])
