from mtpipe.building.features import initial_ini
from mtpipe.building.settings import defaults


def test_a_small_corpus_gets_a_lexicon_and_is_tuned_for_both_metrics(unbroken):
    assert "Lexicon0=" in (unbroken.work / "system/moses.ini").read_text()
    assert (unbroken.work / "model/tuning.tsv").read_text().startswith("round\tdev_both\n")


def test_a_large_corpus_has_none_and_a_metric_can_be_chosen(build):
    source = " ".join(["вот собака бежит"] * 20)
    with open(build.folder / "corpus.tsv", "a") as corpus:
        corpus.writelines(f"{source} {n}\t{'a dog runs ' * 3}{n}\n" for n in range(4300))
    build.make("tune", "HOLD_OUT=10", env={"LC_ALL": "C"})  # in which wc -w sees no such words
    assert "Lexicon" not in (build.work / "model/tuned.ini").read_text()
    assert (build.work / "model/tuning.tsv").read_text().startswith("round\tdev_bleu\n")
    assert build.make("score", "report", "HOLD_OUT=10", "METRIC=chrf").stdout.startswith("chrF")
    assert "Dev chrF while tuning" in (build.work / "report.html").read_text()


def test_settings_that_rule_a_lexicon_out():
    def has_lexicon(**given):
        settings = defaults({"TRAIN": "corpus", **given})
        return "Lexicon0" in "".join(initial_ini(settings | {"TRAIN": "corpus"} | given))

    assert has_lexicon() and has_lexicon(RECIPE="hybrid") and has_lexicon(TUNE="no", LEXICON="yes")
    others = {"LEXICON": "no", "BACKOFF": "no", "TUNE": "no", "SUBWORDS": "99", "RECIPE": "moses"}
    assert not any(has_lexicon(**{name: value}) for name, value in others.items())
