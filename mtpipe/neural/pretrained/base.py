"""A pretrained model as transformers has it, set up for one pair of languages."""

from functools import cached_property
from typing import Any

from mtpipe.errors import UserError
from mtpipe.extra import require
from mtpipe.hub import fetch
from mtpipe.neural.card import EXPORTED
from mtpipe.neural.pretrained.languages import frame_for
from mtpipe.neural.pretrained.pieces import Pieces, converted_vocabulary


class Base:
    def __init__(self, name: str, languages: tuple[str, str], prompt: str = "") -> None:
        self.model, self.languages = fetch(name), languages
        folder = self.model.folder
        self.converted = (folder / EXPORTED).exists()  # for CTranslate2, by someone else
        known = converted_vocabulary(folder) if self.converted else self.numbers
        self.pieces = Pieces(folder, known)
        self.frame = frame_for(self.model, self.pieces, languages, prompt)

    @cached_property
    def tokenizer(self) -> Any:
        require("torch")
        from transformers import AutoTokenizer

        return self.model.load(AutoTokenizer)

    @cached_property
    def numbers(self) -> dict[str, int]:
        """M2M-100 keeps its languages apart from its other pieces."""
        return self.tokenizer.get_vocab() | getattr(self.tokenizer, "lang_token_to_id", {})

    def network(self) -> Any:
        if self.converted:
            remedy = "give the model that it was converted from"
            raise UserError(f"is for CTranslate2, and cannot learn; {remedy}", self.model.name)
        import torch
        from transformers import AutoModelForSeq2SeqLM

        return self.model.load(AutoModelForSeq2SeqLM, dtype=torch.float32).requires_grad_(False)
