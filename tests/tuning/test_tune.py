import re

import numpy as np
import pytest
from sacrebleu import BLEU, CHRF

from mtpipe.decoder.decoder import Decoder
from mtpipe.files import TextFile
from mtpipe.tuning.dev_set import read_dev_set
from mtpipe.tuning.settings import METHODS, TuneSettings
from mtpipe.tuning.tune import SAMPLE, Round, Tuner
from tests.decoder.toy import random_sentence, random_toy
from tests.support import ROOT, failure, run

WIDE = "-s 200 -b 0"  # so that n-best lists start with the same translations


@pytest.fixture
def task(tmp_path):
    """A model with the wrong weights, and references made with the right ones."""
    toy = random_toy(1, 3)
    source = "".join(" ".join(random_sentence(n, 6)) + "\n" for n in range(80))
    (tmp_path / "dev").write_text(source)
    (tmp_path / "ref").write_text(run("mt-decode", "-f", toy.write(tmp_path), stdin=source).stdout)
    toy.weights = random_toy(2, 3).weights
    return toy.write(tmp_path), tmp_path / "dev", tmp_path / "ref"


def bleu_of(ini, dev, references):
    output = run("mt-decode", "-f", ini, "-i", dev, *WIDE.split()).stdout.splitlines()
    lines = [path.read_text().splitlines() for path in references]
    return BLEU(tokenize="none").corpus_score(output, lines).score


@pytest.mark.parametrize("method", METHODS)
def test_tuning_recovers_good_weights_and_reports_true_scores(task, tmp_path, method):
    ini, dev, reference = task
    references = [dev, reference]  # the first is of no use
    call = ["mt-tune", "-f", ini, dev, *references, "--method", method, "--decoder-flags", WIDE]
    result = run(*call, "--threads", 1, "--curve", tmp_path / "curve")
    (tmp_path / "tuned.ini").write_text(result.stdout)
    first, *_, best = map(float, re.findall(r"dev BLEU ([\d.]+)", result.stderr))
    assert first == pytest.approx(bleu_of(ini, dev, references), abs=0.01)
    assert best == pytest.approx(bleu_of(tmp_path / "tuned.ini", dev, references), abs=0.01)
    curve = (tmp_path / "curve").read_text().splitlines()
    assert curve[:2] + curve[-1:] == ["round\tdev_bleu", f"0\t{first:.2f}", f"tuned\t{best:.2f}"]
    assert first < 80 and best > 85
    assert result.stdout.split("\n[weight]")[0] == ini.read_text().split("[weight]")[0]
    assert run(*call, "--threads", 3).stdout == result.stdout


def test_tuning_for_chrf_reports_true_scores(task, tmp_path):
    ini, dev, reference = task
    options = "--metric", "chrf", "--decoder-flags", WIDE, "--curve", tmp_path / "curve"
    result = run("mt-tune", "-f", ini, dev, reference, *options)
    (tmp_path / "tuned.ini").write_text(result.stdout)
    output = run("mt-decode", "-f", tmp_path / "tuned.ini", "-i", dev, *WIDE.split()).stdout
    true = CHRF().corpus_score(output.splitlines(), [reference.read_text().splitlines()]).score
    first, *_, best = map(float, re.findall(r"dev chrF ([\d.]+)", result.stderr))
    assert best == pytest.approx(true, abs=0.01) and best > first + 5
    assert (tmp_path / "curve").read_text().startswith("round\tdev_chrf\n")


def test_a_large_dev_set_is_sampled_and_then_used_whole(task, tmp_path):
    ini, dev, reference = task
    for path in (dev, reference):
        path.write_text(path.read_text() * (1 + SAMPLE // 80))
    result = run("mt-tune", "-f", ini, dev, reference)
    (tmp_path / "tuned.ini").write_text(result.stdout)
    assert f"a sample of {SAMPLE} of" in result.stderr
    assert bleu_of(tmp_path / "tuned.ini", dev, [reference]) > 90


def test_perfect_weights_are_not_made_worse(task, tmp_path):
    ini, dev, reference = task
    reference.write_text(run("mt-decode", "-f", ini, "-i", dev, *WIDE.split()).stdout)
    tuned = run("mt-tune", "-f", ini, dev, reference, "--decoder-flags", WIDE).stdout
    (tmp_path / "tuned.ini").write_text(tuned)
    assert bleu_of(tmp_path / "tuned.ini", dev, [reference]) == pytest.approx(100)


def test_no_round_collapses_while_the_output_is_made_longer(tmp_path):
    """The first lists hold nothing long enough, which tempts an optimiser to pay any price."""
    demo = ROOT / "corpora/demo"
    settings = f"SRC=de TGT=en TRAIN={demo}/train DEV={demo}/dev WORK=work TUNE=no CLASSES=0"
    run("mt-make", *settings.split(), "prepare", "system", cwd=tmp_path)
    call = "-f work/system/moses.ini work/prepared/dev.de work/prepared/dev.en --decoder-flags"
    log = run("mt-tune", *call.split(), "-weight-overwrite 'WordPenalty0= 0.5'", cwd=tmp_path)
    bleu, lengths = np.array(re.findall(r"BLEU (\S+), length ratio (\S+)", log.stderr), float).T
    assert lengths[0] < 0.97 and abs(lengths[-1] - 1) < 0.02
    assert bleu.min() >= bleu[0] and bleu[-1] > bleu[0] + 2


def test_fixed_weights_stay(task):
    ini, dev, reference = task
    ini.write_text(ini.read_text().replace("name=LM", "name=LM tuneable=false"))
    tuned = run("mt-tune", "-f", ini, dev, reference, "--rounds", 2).stdout
    for name in ("LM", "UnknownWordPenalty0"):
        assert re.search(f"\n{name}= .*\n", ini.read_text())[0] in tuned


def test_overwritten_weights_do_not_outlive_tuning(task):
    ini, dev, reference = task
    ini.write_text("[weight-overwrite]\nLM= 0.01\n" + ini.read_text())
    tuned = run("mt-tune", "-f", ini, dev, reference, "--rounds", 1).stdout
    assert "overwrite" not in tuned and tuned.count("LM=") == 1


def test_bad_dev_sets(task, tmp_path):
    ini, dev, _ = task
    (tmp_path / "empty").write_text("\n")
    assert "dev has 80" in failure("mt-tune", "-f", ini, dev, tmp_path / "empty")
    assert "is empty" in failure("mt-tune", "-f", ini, tmp_path / "empty", tmp_path / "empty")


def test_a_harmful_first_step_is_outgrown_and_never_chosen(task, monkeypatch):
    scores = iter([20, 17, 18, 19, 21, 22, 22, 22, 22])

    def scripted(self, weights, sentences, size):
        score = next(scores)
        return Round(score, 1.05 if score == 17 else 1.1, np.array([score]), 0.0)

    monkeypatch.setattr(Tuner, "_round", scripted)
    monkeypatch.setattr(Tuner, "_step", lambda self, weights: (weights, 1.0))
    dev = read_dev_set(TextFile(task[1]), [TextFile(task[2])])
    tuner = Tuner(Decoder.load(task[0]), dev, TuneSettings())
    assert tuner._settle(np.zeros(1), tuner._sample, 25) == [22]
