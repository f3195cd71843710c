"""A pretrained model as a folder that translates with CTranslate2 alone."""

import copy
import shutil
import tempfile
from pathlib import Path
from typing import Any

import numpy as np

from mtpipe.errors import UserError
from mtpipe.interrupts import remove, unfinished
from mtpipe.neural.card import EXPORTED, WEIGHTS
from mtpipe.neural.pretrained.base import Base
from mtpipe.neural.pretrained.card import CARD, Card, write_card

_CONVERTED = (EXPORTED, "config.json", "*_vocabulary.json", "*_vocabulary.txt")


def convert(base: Base, adapters: Path | None, folder: Path, weights: str) -> None:
    if any(folder.glob("*")) and not (folder / CARD).exists():
        raise UserError("holds other files than a converted model; give a new folder", folder)
    source = base.model.folder
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder.parent, prefix=".") as name, unfinished(Path(name)):
        aside, copied = Path(name, "model"), list(base.pieces.files)
        if base.converted and not adapters:
            aside.mkdir()
            copied += (path for pattern in _CONVERTED for path in source.glob(pattern))
        else:
            _convert(base, _network(base, adapters), aside, weights)
        for path in filter(Path.is_file, {*copied, source / "README.md", *source.glob("LICENSE*")}):
            shutil.copyfile(path, aside / (path.name if path.suffix else f"{path.name}.txt"))
        write_card(
            Card(base.model.name, base.model.licence(), not base.converted, base.frame), aside
        )
        remove(folder)
        aside.rename(folder)


def _network(base: Base, adapters: Path | None) -> Any:
    network = base.network()
    if adapters:
        from mtpipe.neural.model import read_tensors
        from mtpipe.neural.pretrained.adapters import merge

        if not (adapters / WEIGHTS).is_file():
            raise UserError(f"holds no {WEIGHTS}; let mt-neural adapt reach a checkpoint", adapters)
        try:
            merge(network, read_tensors(adapters / WEIGHTS))
        except RuntimeError:
            raise UserError("was adapted from another model; give that as BASE", adapters) from None
    return network


def _convert(base: Base, network: Any, folder: Path, weights: str) -> None:
    from ctranslate2.converters import TransformersConverter

    class Converter(TransformersConverter):  # type: ignore[misc]
        def load_model(self, *_: Any, **__: Any) -> Any:
            return network

        def load_tokenizer(self, *_: Any, **__: Any) -> Any:
            tokenizer = copy.copy(base.tokenizer)
            tokenizer.get_vocab = base.numbers.copy
            return tokenizer

        def _load(self) -> Any:
            """Word links come from all the heads of the layer before the last."""
            spec = super()._load()
            spec.decoder.alignment_layer = np.int16(max(len(spec.decoder.layer) - 2, 0))
            spec.decoder.alignment_heads = np.int16(spec.decoder.num_heads)
            return spec

    try:
        Converter(str(base.model.folder)).convert(str(folder), quantization=weights)
    except ValueError as error:
        cause = str(error).partition(" (")[0]
        remedy = "give a Marian, M2M-100, NLLB, T5 or MADLAD model"
        raise UserError(f"CTranslate2 cannot run it ({cause}); {remedy}", base.model.name) from None
