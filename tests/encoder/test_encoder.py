"""--encoder, with a tiny BERT in which a word and its translation have the same embedding."""

import random
import shutil

import numpy as np
import pytest

import mtpipe
from mtpipe.encoder import conversion
from mtpipe.encoder.vectors import Encoder, unit_length
from mtpipe.errors import UserError
from mtpipe.formats.beads import Bead
from mtpipe.sentalign.aligner import align
from mtpipe.sentalign.sentences import Document
from tests.calls import invoke, output_of
from tests.sentalign.samples import damaged, f1, write
from tests.wordalign.toy import error_rate, read_links, write_pairs

transformers = pytest.importorskip("transformers")
torch = pytest.importorskip("torch")

WORDS, POSITIONS = 2000, 40
MARKS = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "##s"]
SOURCE, TARGET = (
    ["".join(letters[int(digit)] for digit in f"{n:04}") for n in range(WORDS)]
    for letters in ("abcdefghij", "αβγδεζηθικ")
)


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    folder = tmp_path_factory.mktemp("bert")
    vocabulary = {piece: n for n, piece in enumerate(MARKS + SOURCE + TARGET)}
    transformers.BertTokenizer(vocab=vocabulary, do_lower_case=False).save_pretrained(folder)
    torch.manual_seed(0)
    shape = {"hidden_size": 64, "intermediate_size": 64, "num_attention_heads": 2}
    config = transformers.BertConfig(
        vocab_size=len(vocabulary), num_hidden_layers=4, max_position_embeddings=POSITIONS, **shape
    )
    config.initializer_range = 0.05
    network = transformers.BertModel(config)
    network.embeddings.word_embeddings.weight.data[len(MARKS) :] = torch.randn(WORDS, 64).repeat(
        2, 1
    )
    network.save_pretrained(folder)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(conversion, "CACHE", tmp_path_factory.mktemp("cache"))
        yield folder


def scrambled(pairs, length=8):
    """Pairs that only the encoder can align, and their links: words are rare, and in any order."""
    chance, texts, links = random.Random(0), [], []
    for _ in range(pairs):
        words, order = chance.sample(range(WORDS), length), chance.sample(range(length), length)
        texts.append(
            (" ".join(SOURCE[n] for n in words), " ".join(TARGET[words[i]] for i in order))
        )
        links.append([(i, j) for j, i in enumerate(order)])
    return texts, links


def test_vectors_are_those_of_the_middle_layer(model):
    sentences = [SOURCE[:3], [TARGET[5] + "s", "\x01", "?", "[SEP]"], []]
    short, odd, empty = Encoder(model).encode(sentences)
    assert odd.words.tolist() == [0, 0, 2, 3] and not len(empty.vectors)
    cut = transformers.AutoTokenizer.from_pretrained(model)(
        " ".join(SOURCE[:3]), return_tensors="pt"
    )
    states = transformers.AutoModel.from_pretrained(model)(**cut, output_hidden_states=True)
    layers = [unit_length(layer[0, 1:-1].detach().numpy()) for layer in states.hidden_states]
    errors = [np.abs(layer - short.vectors).max() for layer in layers]
    assert np.argmin(errors) == 2 and errors[2] < 0.02


def test_words_that_only_the_encoder_can_link(model):
    pairs, gold = scrambled(20)
    helped, alone = (
        error_rate([found.links for found in mtpipe.align_words(*zip(*pairs), encoder=name)], gold)
        for name in (model, None)
    )
    assert helped < 0.02 and alone > 0.5


def test_a_sentence_longer_than_the_encoder_takes(model):
    pairs, gold = scrambled(1, 3 * POSITIONS)
    [found] = mtpipe.align_words(*zip(*pairs), encoder=model)
    assert error_rate([found.links], gold) < 0.05


def test_the_word_command_trains_saves_and_applies(model, tmp_path, monkeypatch):
    pairs, gold = scrambled(20)
    odd = [("", "a"), ("\x01", "\x01"), ("a " * 1001, "b")]
    monkeypatch.chdir(tmp_path)
    write_pairs(tmp_path, pairs + odd)

    def links(options, threads=1):
        call = f"mt-align-words corpus.src corpus.tgt {options} --encoder"
        return read_links(output_of(call, str(model), threads=threads)[0].decode())

    trained = links("--save saved")
    assert error_rate(trained[:20], gold) < 0.02 and trained[20] == trained[22] == []
    assert links("--model saved", threads=3) == trained
    for options in ("--sample 5", "--links forward", "--links grow-diag-final-and"):
        assert error_rate(links(options)[:20], gold) < 0.02


def test_the_score_is_the_models_own(model, tmp_path):
    pairs, _ = scrambled(5)
    helped = mtpipe.WordAligner.train(pairs, encoder=model)
    helped.save(tmp_path / "saved")
    assert (
        mtpipe.WordAligner.load(tmp_path / "saved").align(*pairs[0]).score
        == helped.align(*pairs[0]).score
    )


def test_sentences_that_only_the_encoder_can_pair(model):
    source, target = map(list, zip(*scrambled(60)[0]))  # all of one length
    kept = [n for n in range(60) if n % 7 != 3 and not 20 < n < 35]
    target = [target[n] for n in kept]
    gold = [Bead([n], [kept.index(n)] if n in kept else []) for n in range(60)]
    documents = [(Document(source), Document(target))]
    assert f1(align(documents)[0], gold) < 0.8
    short = damaged(scrambled(12)[0])
    batch = [(Document(short[0]), Document(short[1])), (Document([]), Document(["a"])), *documents]
    first, _, last = align(batch, encoder=Encoder(model))
    assert f1(first, short[2]) > 0.9 and f1(last, gold) > 0.95


def test_any_text_keeps_every_sentence(model):
    chance, encoder = random.Random(0), Encoder(model)
    texts = ["", "\u200b", "a b c.", "." * 300, SOURCE[0], "雨が降る。"]
    for _ in range(25):
        source, target = (chance.choices(texts, k=chance.choice([1, 1, 2, 9])) for _ in "st")
        [beads] = align([(Document(source), Document(target))], encoder=encoder)
        assert [i for bead in beads for i in bead.source] == list(range(len(source)))
        assert [j for bead in beads for j in bead.target] == list(range(len(target)))
        assert all(0 <= bead.confidence <= 1 for bead in beads)


def test_the_sentence_command_and_call(model, tmp_path, monkeypatch):
    source, target = map(list, zip(*scrambled(5)[0]))
    del target[2]
    expected = list(zip(source[:2] + source[3:], target))
    found = mtpipe.align_sentences(source, target, encoder=model)
    assert [(pair.source, pair.target) for pair in found] == expected
    monkeypatch.chdir(tmp_path)
    write(tmp_path / "source", source), write(tmp_path / "target", target)
    call = "mt-align-sentences source target --encoder", str(model)
    rows = output_of(*call)[0].decode().splitlines()
    assert [tuple(row.split("\t")[:2]) for row in rows] == expected
    assert invoke(*call, "--length-only").status == 2


@pytest.mark.parametrize(
    "lost, cause",
    [
        ("config.json", "cannot be loaded"),
        ("*.safetensors", "cannot be loaded"),
        ("tokenizer*", "no vocabulary"),
    ],
)
def test_a_model_that_is_not_whole(model, tmp_path, lost, cause):
    shutil.copytree(model, tmp_path / "copy", ignore=shutil.ignore_patterns(lost))
    with pytest.raises(UserError, match=cause):
        Encoder(tmp_path / "copy")


def test_a_model_of_another_kind(model, tmp_path):
    transformers.GPT2Config().save_pretrained(tmp_path)
    with pytest.raises(UserError, match="gpt2"):
        Encoder(tmp_path)


def test_the_cache_follows_the_model_and_reports_damage(model, tmp_path, monkeypatch):
    monkeypatch.setattr(conversion, "CACHE", tmp_path)
    copy = shutil.copytree(model, tmp_path / "copy")
    Encoder(copy)
    [weights] = tmp_path.glob("encoders/*/model.bin")
    weights.write_bytes(weights.read_bytes()[:1000])
    with pytest.raises(UserError, match="delete it"):
        Encoder(copy)
    (copy / "model.safetensors").touch()
    Encoder(copy)
    monkeypatch.setattr(conversion, "CACHE", weights)
    with pytest.raises(UserError, match="XDG_CACHE_HOME"):
        Encoder(copy)
