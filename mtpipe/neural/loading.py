"""Opening a folder for translation, whether it holds a trained model or an exported one."""

from collections.abc import Sequence
from pathlib import Path

from mtpipe.extra import require
from mtpipe.neural.card import EXPORTED
from mtpipe.neural.translation import Translator


def load_translator(folder: Path, threads: int, others: Sequence[Path] = ()) -> Translator:
    """With `others`, an ensemble, which takes trained models."""
    if (folder / EXPORTED).exists() and not others:
        require("ctranslate2")
        from mtpipe.neural.exported import Exported

        exported = Exported(folder, threads)
        return Translator(exported.card, exported.search)
    require("torch", "safetensors")
    from mtpipe.neural.ensemble import load_ensemble
    from mtpipe.neural.model import load_model
    from mtpipe.neural.search import translator

    return translator(load_ensemble([folder, *others]) if others else load_model(folder))
