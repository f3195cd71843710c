"""A Transformer as a CTranslate2 model, with a shortlist of the pieces each source piece needs."""

import tempfile
from collections import Counter, defaultdict
from pathlib import Path
from typing import Any

import torch
from ctranslate2.specs import EmbeddingsMerge, TransformerSpec

from mtpipe.errors import UserError
from mtpipe.files import join_lines
from mtpipe.interrupts import unfinished
from mtpipe.neural.card import CARD, EXPORTED, SHORTLIST, WEIGHTS, write_card
from mtpipe.neural.context import MOST_PIECES
from mtpipe.neural.corpus import Text
from mtpipe.neural.exported import source_names
from mtpipe.neural.hints import word_links
from mtpipe.neural.model import Model
from mtpipe.neural.runs import CHECKPOINTS
from mtpipe.neural.transformer import Attention, FeedForward, Transformer, positions
from mtpipe.neural.vocabulary import END, UNKNOWN, Vocabulary
from mtpipe.progress import log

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
    text = text and text.without(len(vocabulary.factors), 0)
    if text and _unwritable(vocabulary, text.targets) > 2 * _unwritable(vocabulary, text.sources):
        log.warning("SOURCE looks more like the model's target language; are the texts swapped?")
    spec = _spec(model, model.network.cpu())
    for names in source_names(vocabulary):
        spec.register_source_vocabulary(names)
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
        for stale in (folder / EXPORTED, folder / SHORTLIST, *folder.glob("*_vocabulary.json")):
            stale.unlink(missing_ok=True)
        (aside / CARD).replace(folder / CARD)  # which marks the folder as ours
        for path in sorted(aside.iterdir(), key=lambda path: path.name == EXPORTED):
            path.replace(folder / path.name)


def shortlist(vocabulary: Vocabulary, text: Text, threads: int) -> list[str]:
    """Lines of CTranslate2's vocabulary map: a source piece or none, a tab, and target pieces."""
    step = -(-len(text.targets) // ALIGNED_PAIRS)
    sides = ([" ".join(vocabulary.split(line)) for line in side[::step]] for side in text)
    pieces = Text(*sides)
    linked: dict[str, Counter[str]] = defaultdict(Counter)
    for pair, links in zip(zip(*pieces), word_links(pieces, threads, LINK_THRESHOLD)):
        source, target = (side.split(" ") for side in pair)
        for i, j in links:
            linked[source[i]][target[j]] += 1
    writable = vocabulary.pieces[: vocabulary.outputs]
    copied, lines = set(writable), ["\t" + " ".join(writable[:COMMON])]
    for piece, name in zip(vocabulary.pieces, source_names(vocabulary)[0]):
        found = [target for target, _ in linked[piece].most_common(TRANSLATIONS)]
        if allowed := [target for target in dict.fromkeys([piece, *found]) if target in copied]:
            lines.append(f"{name}\t{' '.join(allowed)}")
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
        num_source_embeddings=1 + len(network.factors),
        embeddings_merge=EmbeddingsMerge.ADD,
    )
    for embeddings, table in zip(spec.encoder.embeddings, [network.embedding, *network.factors]):
        embeddings.weight = _array(table)
    spec.decoder.embeddings.weight = _array(network.output_weights)
    spec.decoder.projection.weight = _array(network.output_weights)
    spec.decoder.projection.bias = _array(-1e4 * (torch.arange(network.outputs) < END))
    longest = card.longest + 1 + MOST_PIECES * card.vocabulary.has_context
    waves = positions(card.output_limit(longest) + 1, network.width)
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
