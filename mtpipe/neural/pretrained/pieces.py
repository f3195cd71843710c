"""Raw text as a pretrained model's pieces, without transformers, which is slow to import."""

import json
from collections.abc import Callable, Collection
from pathlib import Path

from mtpipe.errors import UserError
from mtpipe.text.filters import Memo

SPACE = "▁"
# The first of these that a folder has is used.
_SHARED_FILES = ("spiece.model", "sentencepiece.bpe.model", "sentencepiece.model", "tokenizer.json")
SOURCE_FILES, TARGET_FILES = ("source.spm", *_SHARED_FILES), ("target.spm", *_SHARED_FILES)

Split = Callable[[str], tuple[list[str], list[tuple[int, int]]]]  # pieces, and their places


class Pieces:
    def __init__(self, folder: Path, vocabulary: Collection[str]) -> None:
        self.vocabulary = vocabulary
        self.files = [_first(folder, names) for names in (SOURCE_FILES, TARGET_FILES)]
        splitters = {path: _splitter(path) for path in set(self.files)}
        self.source, self.target = (splitters[path] for path in self.files)
        self._known = Memo[str, bool](self._knows)

    def spells(self, text: str) -> bool:
        """Whether the model can read every character."""
        return all(map(self._known.__getitem__, text))

    def _knows(self, character: str) -> bool:
        if "\ud800" <= character <= "\udfff":
            return False
        pieces, _ = self.source(character)
        return all(piece in self.vocabulary and piece != "<unk>" for piece in pieces)


def joined(pieces: list[str]) -> tuple[str, list[tuple[int, int]]]:
    """The text that the pieces spell, and their places in it. <0xC3> is a byte of UTF-8."""
    data, ends = b"", [0]
    for piece in pieces:
        is_byte = len(piece) == 6 and piece.startswith("<0x")
        data += bytes.fromhex(piece[3:5]) if is_byte else piece.replace(SPACE, " ").encode()
        data = data.lstrip(b" ")
        ends.append(len(data.decode(errors="ignore")))
    return data.decode(errors="ignore").rstrip(" "), list(zip(ends, ends[1:]))


def converted_vocabulary(folder: Path) -> set[str]:
    """The source pieces of a CTranslate2 model. Its older releases wrote a piece on each line."""
    stems = ("shared_vocabulary", "source_vocabulary")
    path = _first(folder, tuple(stem + suffix for stem in stems for suffix in (".json", ".txt")))
    try:
        text = path.read_bytes().decode()
        return set(json.loads(text) if path.suffix == ".json" else text.split("\n"))
    except (ValueError, TypeError):
        raise UserError("is damaged; copy or convert the model again", path) from None


def _first(folder: Path, names: tuple[str, ...]) -> Path:
    for name in names:
        if (folder / name).is_file():
            return folder / name
    raise UserError(f"holds none of {', '.join(names)}; copy the model's own there", folder)


def _splitter(path: Path) -> Split:
    try:
        return _tokenizers(path) if path.suffix == ".json" else _sentencepiece(path)
    except Exception:  # tokenizers raises nothing narrower
        raise UserError("is damaged; copy it again", path) from None


def _sentencepiece(path: Path) -> Split:
    from sentencepiece import SentencePieceProcessor

    model = SentencePieceProcessor(model_file=str(path))

    def split(text: str) -> tuple[list[str], list[tuple[int, int]]]:
        found = model.encode(text, out_type="offset_mapping")
        return found["pieces"], found["offsets"]

    return split


def _tokenizers(path: Path) -> Split:
    from tokenizers import Tokenizer

    model = Tokenizer.from_file(str(path))
    model.no_truncation()
    model.no_padding()
    model.encode_special_tokens = True  # so </s> in a user's text is only text

    def split(text: str) -> tuple[list[str], list[tuple[int, int]]]:
        found = model.encode(text, add_special_tokens=False)
        return found.tokens, found.offsets

    return split
