"""Folders as commit 66112d2 wrote them, with made-up weights, and the scores that it gave."""

import json
import math
import zlib

import pytest

from tests.calls import output_of, write
from tests.neural.toy import torch

PIECES = ["<blank>", "<unk>", "<s>", "</s>", "▁red", "▁dog", "▁rot", "▁hund"]


def norm(name):
    return {f"{name}.weight": (4,), f"{name}.bias": (4,)}


def transformer():
    sizes = norm("encoder_norm") | norm("decoder_norm")
    for name in ("layers.0.own", "layers.1.own", "layers.1.source"):
        sizes |= norm(f"{name}.norm")
        sizes |= {f"{name}.{part}.weight": (4, 4) for part in ("query", "key", "value", "output")}
    for name in ("layers.0.feed_forward", "layers.1.feed_forward"):
        sizes |= norm(f"{name}.norm")
        sizes |= {f"{name}.inner.weight": (6, 4), f"{name}.output.weight": (4, 6)}
    return sizes


def recurrent(gates):
    sizes = norm("norm") | {"readout.weight": (4, 16), "readout.bias": (4,)}
    sizes |= {"attention.key.weight": (2, 8), "attention.key.bias": (2,)}
    sizes |= {"attention.query.weight": (2, 4), "attention.energy": (2,)}
    for name, inputs in {"encoder": 4, "backward_encoder": 4, "lower": 4, "upper": 12}.items():
        own = {"weight_ih": (inputs,), "weight_hh": (4,), "bias_ih": (), "bias_hh": ()}
        sizes |= {f"{name}.cells.{part}_l0": (4 * gates, *rest) for part, rest in own.items()}
    return sizes


def store(folder, architecture, sizes):
    from safetensors.torch import save_file

    shape = {"architecture": architecture, "layers": 1, "width": 4, "heads": 2, "feed_forward": 6}
    shape |= {"encoder": True, "attention": True, "reverse": False}
    card = {"format": 1, "shape": shape, "longest": 9, "ratio": 1.0, "subwords": None}
    (folder / "model.json").write_text(json.dumps(card | {"outputs": 6, "pieces": PIECES}))
    weights = {
        name: (torch.arange(math.prod(size)) ** 2 + zlib.crc32(name.encode()) % 99).sin().view(size)
        for name, size in (sizes | {"embedding": (8, 4)}).items()
    }
    save_file(weights, folder / "weights.safetensors")


@pytest.mark.parametrize(
    ("architecture", "sizes", "scores"),
    [
        ("transformer", transformer(), [-7.1452, -10.8743]),
        ("gru", recurrent(3), [-8.7265, -12.6107]),
        ("lstm", recurrent(4), [-11.2424, -15.0306]),
    ],
)
def test_a_stored_network_scores_as_it_did(tmp_path, monkeypatch, architecture, sizes, scores):
    monkeypatch.chdir(tmp_path)
    store(tmp_path, architecture, sizes)
    write("de", "rot hund\nhund\n")
    write("en", "red dog\ndog red red\n")
    found = output_of("mt-neural score . de en")[0].split()
    assert list(map(float, found)) == pytest.approx(scores, abs=1e-3)
    assert output_of("mt-neural translate . < de")[0].count(b"\n") == 2
