"""Each family of pretrained models, against transformers on a tiny model."""

import shutil

import pytest

from mtpipe.errors import UserError

transformers = pytest.importorskip("transformers")
torch = pytest.importorskip("torch")

from mtpipe.neural.corpus import Text  # noqa: E402
from mtpipe.neural.pretrained.adapting import adapt  # noqa: E402
from mtpipe.neural.pretrained.base import Base  # noqa: E402
from mtpipe.neural.pretrained.converting import convert  # noqa: E402
from mtpipe.neural.pretrained.languages import closest  # noqa: E402
from mtpipe.neural.pretrained.network import Network  # noqa: E402
from mtpipe.neural.pretrained.pieces import joined  # noqa: E402
from mtpipe.neural.settings import ADAPTING, Budget  # noqa: E402
from tests.neural import tiny  # noqa: E402

# What each family's documentation says to do: a prefix, the source's code, the target's token.
FAMILIES = {
    "marian": ("", None, None),
    "marian_of_many": (">>deu<< ", None, None),
    "m2m": ("", "en", "__de__"),
    "nllb": ("", "eng_Latn", "deu_Latn"),
    "madlad": ("<2de> ", None, None),
}
TEXT = Text(
    ["the red house is here", "a man sees it."], ["das Haus ist hier", "ein Mann sieht es."]
)
QUICK = ADAPTING._replace(warm_up=1, checkpoint_every=3, average=1)


@pytest.fixture(scope="module")
def models(tmp_path_factory):
    folders = {family: tmp_path_factory.mktemp(family) for family in FAMILIES}
    for family, folder in folders.items():
        getattr(tiny, family)(folder)
    return {family: str(folder) for family, folder in folders.items()}


@pytest.mark.parametrize("family", FAMILIES)
def test_the_search_writes_what_generate_does(models, family, tmp_path):
    convert(Base(models[family], ("en", "de")), None, tmp_path / "ours", "float32")
    ours, (prefix, source, target) = Network(tmp_path / "ours", 1), FAMILIES[family]
    languages = {"src_lang": source} if source else {}
    tokenizer = transformers.AutoTokenizer.from_pretrained(models[family], **languages)
    theirs = transformers.AutoModelForSeq2SeqLM.from_pretrained(models[family])
    for text in TEXT.sources:
        [[found]] = ours.search([ours.pieces.source(text)[0]], beam=1)
        numbers = theirs.generate(
            **tokenizer(prefix + text, return_tensors="pt"),
            forced_bos_token_id=target and tokenizer.convert_tokens_to_ids(target),
            suppress_tokens=[tokenizer.unk_token_id],
            max_new_tokens=12,
        )[0, 1 + bool(target) :].tolist()
        wanted = [number for number in numbers if number != tokenizer.eos_token_id]
        assert wanted and tokenizer.convert_tokens_to_ids(found.pieces[: len(wanted)]) == wanted
        assert found.attention.shape == (len(found.pieces), len(ours.pieces.source(text)[0]))


@pytest.mark.parametrize("family", ["marian", "m2m", "madlad"])
def test_the_converted_model_has_what_adapting_learned(models, family, tmp_path):
    base, losses = Base(models[family], ("en", "de")), []
    kept = adapt(base, TEXT, TEXT, tmp_path / "run", QUICK, Budget(updates=6), False, 1)
    for adapters in (None, tmp_path / "run"):
        convert(base, adapters, tmp_path / "ours", "float32")
        scored = Network(tmp_path / "ours", 1).score([(a, [b]) for a, b in zip(*TEXT)])
        scores, lengths = zip(*(one for [one] in scored))
        losses.append(-sum(scores) / sum(lengths))
    assert losses[1] < losses[0]
    if not base.frame.start:  # the dev loss counts the language's token too
        assert losses[1] == pytest.approx(kept.dev_loss, abs=0.01)


def test_a_resumed_run_ends_as_an_unbroken_one(models, tmp_path):
    base = Base(models["marian"], ("en", "de"))
    for name, updates in (("whole", 6), ("broken", 3), ("broken", 6)):
        adapt(base, TEXT, TEXT, tmp_path / name, QUICK, Budget(updates=updates), False, 1)
    whole, broken = (tmp_path / name / "weights.safetensors" for name in ("whole", "broken"))
    assert whole.read_bytes() == broken.read_bytes()


def test_a_ctranslate2_folder_is_taken_as_it_is(models, tmp_path):
    convert(Base(models["nllb"], ("en", "de")), None, theirs := tmp_path / "theirs", "int8")
    (theirs / "pretrained.json").unlink()
    convert(base := Base(str(theirs), ("fr", "zh_TW")), None, tmp_path / "ours", "int8")
    assert Network(tmp_path / "ours", 1).card.frame == (["fra_Latn"], ["</s>"], ["zho_Hant"])
    with pytest.raises(UserError, match="cannot learn"):
        base.network()
    with pytest.raises(UserError, match="holds other files"):
        convert(base, None, theirs, "int8")


@pytest.mark.parametrize(
    "family, source, target",
    [
        ("marian", "de", "en"),
        ("marian", "en", "fr"),
        ("marian_of_many", "en", "fr"),
        ("m2m", "en", "tlh"),
        ("nllb", "br", "de"),
        ("madlad", "en", "fr"),
    ],
)
def test_a_pair_that_the_model_lacks_is_an_error(models, family, source, target):
    with pytest.raises(UserError, match="does not translate"):
        Base(models[family], (source, target))


def test_a_damaged_model_is_an_error(models, tmp_path):
    folder = shutil.copytree(models["marian"], tmp_path / "model")
    (folder / "model.safetensors").write_bytes(b"cut")
    with pytest.raises(UserError, match="cannot be loaded"):
        convert(Base(str(folder), ("en", "de")), None, tmp_path / "ours", "int8")
    assert [path.name for path in tmp_path.iterdir()] == ["model"]


def test_languages_are_matched_but_never_swapped_for_their_kin():
    codes = ["zho_Hans", "zho_Hant", "nob_Latn", "por_Latn", "arb_Arab", "ary_Arab", "hrv_Latn"]
    found = [closest(code, codes) for code in ("zh", "zh_TW", "no", "pt_PT", "ar", "da", "bs")]
    assert found == ["zho_Hans", "zho_Hant", "nob_Latn", "por_Latn", "arb_Arab", None, None]


def test_bytes_are_joined_into_characters():
    assert joined(["▁", "<0xC3>", "<0x84>", "hre", "▁x"]) == (
        "Ähre x",
        [(0, 0), (0, 0), (0, 1), (1, 4), (4, 6)],
    )
