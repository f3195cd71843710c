"""Pretrained models: a folder that the user has, or one that they name on the Hugging Face Hub.

Only settings, vocabularies and weights are fetched, and no code that comes with a model is run.
"""

import os
import re
import sys
from pathlib import Path
from typing import Any, NamedTuple

from mtpipe.errors import UserError
from mtpipe.extra import require
from mtpipe.progress import log

_NAME = re.compile(r"\w[\w.-]*(/\w[\w.-]*)?", re.ASCII)
_SMALL = ["*.json", "*.txt", "*.model", "*.spm", "README.md", "LICENSE*"]
_OTHER_RUNTIMES = ["onnx/*", "openvino/*"]
# CTranslate2's weights, and PyTorch's older format, from which only tensors are ever read.
_OTHER_WEIGHTS = ["model.bin", "pytorch_model*.bin"]


class Pretrained(NamedTuple):
    name: str  # as the user gave it
    folder: Path

    def card(self) -> dict[str, Any]:
        """The fields at the head of the model's README.md."""
        import yaml
        from huggingface_hub import metadata_load

        try:
            return metadata_load(self.folder / "README.md") or {}
        except (OSError, ValueError, yaml.YAMLError):
            return {}

    def licence(self) -> str:
        card = self.card()
        named = card.get("license_name") or card.get("license") or "not stated"
        return ", ".join(map(str, named)) if isinstance(named, list) else str(named)

    def load(self, kind: Any, **options: Any) -> Any:
        """`kind` is a class of transformers, such as AutoModel or AutoTokenizer."""
        import transformers

        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        try:
            return kind.from_pretrained(
                self.folder, trust_remote_code=False, local_files_only=True, **options
            )
        except Exception as error:  # each file has its own parser, with its own exceptions
            remedy = "give a whole model that transformers loads without the model's own code"
            raise UserError(f"cannot be loaded ({_gist(error)}); {remedy}", self.name) from None


def fetch(name: str) -> Pretrained:
    """The folder of that name, or else the Hub's model, which is downloaded once."""
    require("huggingface_hub", "transformers")
    model = Pretrained(name, Path(name) if os.path.isdir(name) else _download(name))
    log.info("%s: licence %s", name, model.licence())
    return model


def _download(name: str) -> Path:
    import huggingface_hub

    if not _NAME.fullmatch(name):
        raise UserError("is no folder; give a model's folder, or its name as OWNER/MODEL", name)

    def download(patterns: list[str]) -> Path:
        found = huggingface_hub.snapshot_download(
            name, allow_patterns=patterns, ignore_patterns=_OTHER_RUNTIMES
        )
        return Path(found)

    huggingface_hub.logging.set_verbosity_error()
    if not sys.stderr.isatty():
        huggingface_hub.utils.disable_progress_bars()
    try:
        folder = download([*_SMALL, "*.safetensors"])
        return folder if any(folder.glob("*.safetensors")) else download(_OTHER_WEIGHTS)
    except Exception as error:  # the client's, its HTTP library's, or the disk's
        cause = f"is no folder, and cannot be downloaded ({_gist(error)})"
        raise UserError(f"{cause}; check the name and the connection", name) from None


def _gist(error: Exception) -> str:
    return str(error).strip().partition("\n")[0].rstrip(".") or type(error).__name__
