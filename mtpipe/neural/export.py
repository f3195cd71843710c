"""A Transformer as a CTranslate2 model, with a shortlist of the pieces each source piece needs."""

import tempfile
from collections import Counter, defaultdict
from pathlib import Path
from typing import Any

import torch
from ctranslate2.specs import TransformerSpec

from mtpipe.errors import UserError
from mtpipe.files import join_lines
from mtpipe.interrupts import unfinished
from mtpipe.neural.card import CARD, EXPORTED, SHORTLIST, WEIGHTS, write_card
from mtpipe.neural.corpus import Text
from mtpipe.neural.model import Model
from mtpipe.neural.runs import CHECKPOINTS
from mtpipe.neural.transformer import Attention, FeedForward, Transformer, positions
from mtpipe.neural.vocabulary import END, UNKNOWN, Vocabulary
from mtpipe.progress import log
from mtpipe.wordalign.aligner import WordAligner

COMMON = 1500  # the commonest target pieces are always allowed
TRANSLATIONS = 100  # and so many for each source piece
LINK_THRESHOLD = 0.1
ALIGNED_PAIRS = 1_000_000
SAMPLE = 500  # lines enough to tell the two languages apart


def export(model: Model, text: Text | None, folder: Path, weights: str, threads: int) -> None:
    if not isinstance(model.network, Transformer):
        raise UserError("only a Transformer can be exported; mt-neural translate runs the others")
    trained = (folder / WEIGHTS).exists() or (folder / CHECKPOINTS).exists()
    if trained or (any(folder.glob("[!.]*")) and not (folder / CARD).exists()):
        raise UserError("holds other files than an export; export to a folder of its own", folder)
    vocabulary = model.card.vocabulary
    if text and _unwritable(vocabulary, text.targets) > 2 * _unwritable(vocabulary, text.sources):
        log.warning("SOURCE looks more like the model's target language; are the texts swapped?")
    spec = _spec(model, model.network.cpu())
    spec.register_source_vocabulary(vocabulary.pieces)
    spec.register_target_vocabulary(vocabulary.pieces[: vocabulary.outputs])
    spec.validate()
    spec.optimize(quantization=weights)
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder, prefix=".") as name, unfinished(Path(name)):
        aside = Path(name)
        spec.save(name)
        write_card(model.card, aside)
        if text:
            (aside / SHORTLIST).write_bytes(join_lines(shortlist(vocabulary, text, threads)))
        # The weights go first and come last, so that files of two exports never make a model.
        for stale in (EXPORTED, SHORTLIST, "shared_vocabulary.json"):
            (folder / stale).unlink(missing_ok=True)
        (aside / CARD).replace(folder / CARD)  # which marks the folder as ours
        for path in sorted(aside.iterdir(), key=lambda path: path.name == EXPORTED):
            path.replace(folder / path.name)


def shortlist(vocabulary: Vocabulary, text: Text, threads: int) -> list[str]:
    """Lines of CTranslate2's vocabulary map: a source piece or none, a tab, and target pieces."""
    step = -(-len(text.targets) // ALIGNED_PAIRS)
    sides = ([" ".join(vocabulary.split(line)) for line in side[::step]] for side in text)
    pairs = list(zip(*sides))
    # The aligner would take a stray CR for a space, and count one piece too many.
    safe = [(source.replace("\r", "\v"), target.replace("\r", "\v")) for source, target in pairs]
    aligner = WordAligner.train(safe, segment=False, threads=threads)
    linked: dict[str, Counter[str]] = defaultdict(Counter)
    for pair, alignment in zip(
        pairs, aligner.align_all(safe, threshold=LINK_THRESHOLD, segment=False)
    ):
        source, target = (side.split(" ") for side in pair)
        for i, j in alignment.links:
            linked[source[i]][target[j]] += 1
    writable = vocabulary.pieces[: vocabulary.outputs]
    copied, lines = set(writable), ["\t" + " ".join(writable[:COMMON])]
    for piece in vocabulary.pieces:
        found = [target for target, _ in linked[piece].most_common(TRANSLATIONS)]
        if allowed := [target for target in dict.fromkeys([piece, *found]) if target in copied]:
            lines.append(f"{piece}\t{' '.join(allowed)}")
    return lines


def _unwritable(vocabulary: Vocabulary, lines: list[str]) -> int:
    return sum(vocabulary.target(line).count(UNKNOWN) for line in lines[:SAMPLE])


def _spec(model: Model, network: Transformer) -> Any:
    card = model.card
    spec = TransformerSpec.from_config(
        card.shape.layers,
        card.shape.heads,
        alignment_layer=network.aligning_layer,
        alignment_heads=card.shape.heads,
    )
    spec.encoder.embeddings[0].weight = _array(network.embedding)
    spec.decoder.embeddings.weight = _array(network.output_weights)
    spec.decoder.projection.weight = _array(network.output_weights)
    spec.decoder.projection.bias = _array(-1e4 * (torch.arange(network.outputs) < END))
    waves = positions(card.output_limit(card.longest + 1) + 1, network.width)
    for stack, layers, norm in (
        (spec.encoder, network.encoder, network.encoder_norm),
        (spec.decoder, network.decoder, network.decoder_norm),
    ):
        stack.position_encodings.encodings = _array(waves)
        _set_norm(stack.layer_norm, norm)
        for exported, layer in zip(stack.layer, layers):
            _set_attention(exported.self_attention, layer.own)
            _set_feed_forward(exported.ffn, layer.feed_forward)
            if stack is spec.decoder:
                _set_attention(exported.attention, layer.source)
    return spec


def _set_attention(spec: Any, attention: Attention) -> None:
    query, key, value = attention.query.weight, attention.key.weight, attention.value.weight
    fused = [[query, key, value]] if len(spec.linear) == 2 else [[query], [key, value]]
    for linear, weights in zip(spec.linear, [*fused, [attention.output.weight]]):
        linear.weight = _array(torch.cat([*weights]))
    _set_norm(spec.layer_norm, attention.norm)


def _set_feed_forward(spec: Any, block: FeedForward) -> None:
    spec.linear_0.weight = _array(block.inner.weight)
    spec.linear_1.weight = _array(block.output.weight)
    _set_norm(spec.layer_norm, block.norm)


def _set_norm(spec: Any, norm: torch.nn.LayerNorm) -> None:
    spec.gamma, spec.beta = _array(norm.weight), _array(norm.bias)


def _array(tensor: torch.Tensor) -> Any:
    return tensor.detach().numpy().copy()
