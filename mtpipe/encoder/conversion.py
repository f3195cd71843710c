"""A model's lower layers in CTranslate2's 8-bit format, made once and kept in the cache.

Only this step needs PyTorch and transformers, which take seconds to import.
"""

import hashlib
import tempfile
from pathlib import Path
from typing import Any

from mtpipe.errors import UserError
from mtpipe.extra import require
from mtpipe.hub import Pretrained
from mtpipe.interrupts import unfinished
from mtpipe.jit.cache import CACHE
from mtpipe.progress import log

TOKENIZER = "tokenizer.json"
# The share of the layers that is kept. Words match their translations best in the middle layers.
DEPTH = 0.5
_VERSION = 1
_FAMILIES = ("bert", "distilbert", "xlm-roberta")


def converted(model: Pretrained) -> Path:
    """The folder of the converted model. A model whose files change is converted again."""
    files = sorted(path.resolve() for path in model.folder.iterdir() if path.is_file())
    state = _VERSION, DEPTH, [(path, path.stat().st_size, path.stat().st_mtime) for path in files]
    folder = CACHE / "encoders" / hashlib.sha256(repr(state).encode()).hexdigest()[:20]
    if not folder.exists():
        require("torch")
        try:
            _convert_atomically(model, folder)
        except OSError as error:
            if not folder.exists():  # or else another process has just made it
                remedy = "set XDG_CACHE_HOME to a writable folder with room for the encoder"
                raise UserError(f"{error.strerror or error}; {remedy}", folder.parent) from None
    return folder


def _convert_atomically(model: Pretrained, folder: Path) -> None:
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder.parent) as room, unfinished(Path(room)):
        _convert(model, Path(room, "model"))
        Path(room, "model").rename(folder)


def _convert(model: Pretrained, folder: Path) -> None:
    from ctranslate2.converters import TransformersConverter
    from transformers import AutoConfig, AutoTokenizer

    config = model.load(AutoConfig)
    positions = getattr(config, "position_embedding_type", "absolute")
    if config.model_type not in _FAMILIES or positions != "absolute":
        remedy = "give a BERT or XLM-RoBERTa encoder, such as sentence-transformers/LaBSE"
        raise UserError(
            f"this kind of model ({config.model_type}) cannot align; {remedy}", model.name
        )
    config.num_hidden_layers = max(1, round(DEPTH * config.num_hidden_layers))
    tokenizer = model.load(AutoTokenizer)
    if len(tokenizer) <= len(tokenizer.all_special_ids):  # transformers makes up an empty one
        raise UserError("has no vocabulary; copy its tokenizer's files too", model.name)
    log.info("converting %s, which is done only once", model.name)

    class Converter(TransformersConverter):  # type: ignore[misc]
        def load_model(self, kind: Any, *_: Any, **__: Any) -> Any:
            return model.load(kind, config=config)

        def load_tokenizer(self, *_: Any, **__: Any) -> Any:
            return tokenizer

    Converter(str(model.folder)).convert(str(folder), quantization="int8")
    backend = tokenizer.backend_tokenizer
    backend.no_padding()
    backend.enable_truncation(config.max_position_embeddings - 2)  # XLM-RoBERTa reserves two
    backend.save(str(folder / TOKENIZER))
