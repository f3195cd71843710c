import gzip

import pytest

from tests.building.tiny import SETTINGS
from tests.support import failure, run


def test_a_system_of_rules_from_two_corpora(build):
    (build.folder / "more.tsv").write_text("ein roter Hund\ta red dog\n")
    recipe = "RECIPE=hierarchical", "TRAIN=corpus.tsv more.tsv", "WEIGHTS=1 3", "HOLD_OUT=10"
    assert build.make("score", *recipe).stdout.startswith("BLEU")
    system, table = build.work / "system", build.work / "model/rule-table.bin"
    assert {"phrase-table.bin", table.name, "glue-grammar"} <= {p.name for p in system.iterdir()}
    assert "red dog" in run("mt-translate", system, stdin="ein roter Hund\n").stdout

    built = table.read_bytes(), (system / "system.json").stat().st_mtime_ns
    build.make("model/rule-table.gz", "system", *recipe)
    assert built == (table.read_bytes(), (system / "system.json").stat().st_mtime_ns)
    rules = gzip.decompress(table.with_suffix(".gz").read_bytes()).decode().splitlines()
    assert all("[X][X]" in rule for rule in rules)
    assert any(rule.startswith("ein [X][X] Hund [X] ||| a|") for rule in rules)


@pytest.mark.parametrize(
    "settings",
    [
        "RECIPE=hierarchical REORDERING=hier",
        "RECIPE=hierarchical DISTORTION_LIMIT=6",
        "SPAN_LIMIT=10",
        "RULES_FLAGS=--min-gap=2",
    ],
)
def test_a_setting_that_cannot_work_is_named(build, settings):
    message = failure("mt-make", *SETTINGS, *settings.split(), cwd=build.folder)
    assert settings.split()[-1].split("=")[0] in message and not build.work.exists()
