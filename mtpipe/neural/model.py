"""A network with its vocabulary, on the device that will run it."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

import safetensors.torch
import torch
from safetensors import SafetensorError
from torch import Tensor

from mtpipe.errors import UserError
from mtpipe.files import write_chunks
from mtpipe.neural.card import EXPORTED, WEIGHTS, Card, read_card
from mtpipe.neural.convolutional import Convolutional
from mtpipe.neural.layers import Network, factor_tables
from mtpipe.neural.recurrent import Recurrent
from mtpipe.neural.transformer import Transformer

NETWORKS = {
    "transformer": Transformer,
    "convolutional": Convolutional,
    "gru": Recurrent,
    "lstm": Recurrent,
}


class Model(NamedTuple):
    card: Card
    network: Network

    @property
    def device(self) -> torch.device:
        return self.network.embedding.device


def new_model(card: Card, dropout: float = 0.0) -> Model:
    """On a GPU if there is one; an empty CUDA_VISIBLE_DEVICES keeps it off."""
    kind = NETWORKS[card.shape.architecture]
    network = kind(card.shape, len(card.vocabulary.pieces), card.vocabulary.outputs, dropout)
    network.factors = factor_tables(card.vocabulary.factors, network.width)
    return Model(card, network.to("cuda" if torch.cuda.is_available() else "cpu").eval())


def load_model(folder: Path, language_model: bool = False) -> Model:
    return load_weights(read_card(folder), folder, language_model)


def load_weights(card: Card, folder: Path, language_model: bool) -> Model:
    """For use from many threads, each of which then keeps to one core."""
    torch.set_num_threads(1)
    if card.shape.encoder == language_model:
        kinds = ["translation model", "language model"][:: 1 if language_model else -1]
        raise UserError("holds a {}, and this needs a {}".format(*kinds), folder)
    if (folder / EXPORTED).exists():
        raise UserError("is an export, which only translates; give the trained model", folder)
    if not (folder / WEIGHTS).is_file():
        raise UserError(f"holds no {WEIGHTS}; let mt-neural train reach a checkpoint", folder)
    weights = read_tensors(folder / WEIGHTS)
    try:
        with enough_memory("free it, or keep off it with CUDA_VISIBLE_DEVICES="):
            model = new_model(card)
        model.network.load_state_dict(weights)
    except (RuntimeError, TypeError, ValueError):
        raise UserError(
            "its files are of different models; copy or train it again", folder
        ) from None
    return model


@contextmanager
def enough_memory(remedy: str) -> Iterator[None]:
    try:
        yield
    except torch.OutOfMemoryError:
        raise UserError(f"the GPU is out of memory; {remedy}") from None


def read_tensors(path: Path) -> dict[str, Tensor]:
    with suppress(SafetensorError):
        tensors = safetensors.torch.load(path.read_bytes())
        # One NaN would turn every translation into an empty line.
        if all(tensor.sum().isfinite() for tensor in tensors.values()):
            return tensors
    raise UserError("is damaged; copy or train the model again", path)


def write_tensors(tensors: dict[str, Tensor], path: Path) -> None:
    copies = {name: tensor.to("cpu", copy=True) for name, tensor in tensors.items()}
    write_chunks([safetensors.torch.save(copies)], path)
