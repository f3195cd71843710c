"""Convolutions, ensembles and the sampled output layer, against slow and obvious versions."""

import shutil

import pytest

from tests.calls import invoke, output_of, write
from tests.neural.toy import SHAPES, every_shape, random_model, torch

# isort: split
from mtpipe.neural import loss
from mtpipe.neural.card import EXPORTED, WEIGHTS, write_card
from mtpipe.neural.convolutional import Convolution
from mtpipe.neural.ensemble import Ensemble
from mtpipe.neural.model import write_tensors
from mtpipe.neural.vocabulary import END, PAD

SOURCE = torch.tensor([[4, 9, 5, 11, 7, 6, END], [8, 5, END, PAD, PAD, PAD, PAD]])
TARGET = torch.randint(4, 7, (2, 20), generator=torch.Generator().manual_seed(0))


@torch.no_grad()
def whole(network, source=SOURCE, target=TARGET):
    return network.log_probabilities(network.decode(target, network.encode(source)).hidden)


@torch.no_grad()
def stepwise(network):
    memory, past, steps = network.encode(SOURCE), None, []
    for piece in TARGET.split(1, 1):
        hidden, _, past = network.decode(piece, memory, past)
        steps.append(network.log_probabilities(hidden))
    return torch.cat(steps, 1)


@every_shape
def test_piece_by_piece_and_with_padding_equals_one_plain_pass(shape):
    network = random_model(shape).network
    torch.testing.assert_close(stepwise(network), whole(network), atol=1e-4, rtol=0)
    alone = whole(network, SOURCE[1:, :3], TARGET[1:])
    torch.testing.assert_close(whole(network)[1:], alone, atol=1e-4, rtol=0)


@pytest.mark.parametrize("layer", range(3))
def test_a_convolution_is_pytorchs_with_a_gate(layer):
    convolution, inputs = Convolution(4, layer), torch.randn(2, 12, 4)
    kernel = convolution.kernel.weight.view(8, 3, 4).transpose(1, 2)
    values, gates = torch.conv1d(
        inputs.transpose(1, 2), kernel, convolution.kernel.bias, dilation=2**layer
    ).chunk(2, 1)
    torch.testing.assert_close(convolution(inputs), (values * gates.sigmoid()).transpose(1, 2))


def test_an_ensemble_of_any_architectures_has_their_mean_probabilities():
    members = [random_model(shape).network for shape in SHAPES.values() if shape.encoder]
    mean = torch.stack([whole(member).exp() for member in members]).mean(0)
    torch.testing.assert_close(stepwise(Ensemble(members)), mean.log(), atol=1e-4, rtol=0)


@pytest.fixture
def folders(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, outputs in {"gru-plain": 3, "convolutional": 3, "gru": 4}.items():
        model = random_model(SHAPES[name], outputs)
        (tmp_path / name).mkdir()
        write_card(model.card, tmp_path / name)
        write_tensors(model.network.state_dict(), tmp_path / name / WEIGHTS)
    write("de", "rot hund\n\nblau katze sitzt\n")


def test_the_command_joins_models_in_any_order(folders):
    def found(models, flags="--n-best 2"):
        return output_of(f"mt-neural translate {models} {flags} < de")[0]

    both = found("gru-plain --with convolutional")
    assert both == found("convolutional --with gru-plain")
    assert both not in (found("gru-plain"), found("convolutional"))
    assert found("gru --with gru", "") == found("gru", "")
    assert b"-0" in found("gru-plain --with convolutional", "--links")


def test_models_that_cannot_be_joined_are_named(folders):
    assert "gru: has other pieces" in invoke("mt-neural translate convolutional --with gru").error
    shutil.copytree("gru", "fast")
    write(f"fast/{EXPORTED}", "")
    for models in ("fast --with gru", "gru --with fast"):
        assert "fast: is an export" in invoke(f"mt-neural translate {models}").error


def test_sampled_losses_and_gradients_average_to_the_exact_ones(monkeypatch):
    torch.manual_seed(0)
    hidden, weights, targets = (
        torch.randn(40, 8),
        torch.randn(300, 8) / 4,
        torch.randint(300, (40,)),
    )
    exact = loss.cross_entropy(hidden, weights, targets, 0.1)
    monkeypatch.setattr(loss, "FEWEST", 130)
    samples = [loss.cross_entropy(hidden, weights, targets, 0.1) for _ in range(300)]
    assert samples[0].weights.any(1).sum() == 130
    for drawn, expected in zip(zip(*samples), exact):
        assert (torch.stack(drawn).mean(0) - expected).norm() < 0.03 * expected.norm()


def test_each_piece_counts_once_on_average(monkeypatch):
    torch.manual_seed(0)
    monkeypatch.setattr(loss, "FEWEST", 20)
    totals, wanted = torch.zeros(50), torch.tensor([49, 3, 49])
    for _ in range(2000):
        totals.index_add_(0, *loss._sample(50, wanted))
    assert totals[wanted].tolist() == [2000] * 3
    assert (totals / 2000).tolist() == pytest.approx([1] * 50, abs=0.15)


@every_shape
@pytest.mark.parametrize(("device", "dtype"), [("cpu", torch.bfloat16), ("meta", torch.float32)])
def test_training_keeps_to_the_networks_device_and_type(shape, device, dtype, monkeypatch):
    """The meta device, which has no numbers, stands in for a GPU."""
    monkeypatch.setattr(loss, "FEWEST", 5)
    network = random_model(shape).network.train().to(device, dtype)
    network.rate, target = 0.1, torch.tensor([[4, 5], [5, 4]], device=device)
    hidden = network.decode(target, network.encode(SOURCE.to(device))).hidden.flatten(0, 1)
    found = loss.cross_entropy(hidden, network.output_weights, target.flatten(), 0.1)
    torch.autograd.backward([hidden, network.output_weights], [found.hidden, found.weights])
    kinds = {(tensor.device.type, tensor.dtype) for tensor in (*found[1:], network.embedding.grad)}
    assert kinds == {(device, dtype)}


def test_a_gpu_that_fills_during_the_search_is_named(folders, monkeypatch):
    def full(*_):
        raise torch.OutOfMemoryError

    monkeypatch.setattr(Convolution, "forward", full)
    assert "lower --beam" in invoke("mt-neural translate convolutional de").error
