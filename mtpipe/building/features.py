"""The features that a build's settings call for, and their moses.ini before tuning."""

from collections.abc import Iterator
from typing import NamedTuple

from mtpipe.building.settings import Settings
from mtpipe.formats.moses_ini import section_lines, weight_lines
from mtpipe.phrases.settings import COMPACT_TABLE, TEXT_TABLES


class Feature(NamedTuple):
    kind: str
    name: str
    weights: list[float]  # Moses's initial ones, where it has the feature
    options: str = ""
    path: str = ""  # under model/

    def line(self) -> str:
        if not self.path:
            return self.kind
        return " ".join(f"{self.kind} name={self.name} {self.options} path={self.path}".split())


def features(settings: Settings) -> Iterator[Feature]:
    tagged = settings["TAGGER"] or settings["CLASSES"] != "0"
    factors = f"input-factor=0 output-factor={'0,1' if tagged else '0'}"
    yield Feature("UnknownWordPenalty", "UnknownWordPenalty0", [1])
    yield Feature("WordPenalty", "WordPenalty0", [-1])
    yield Feature("PhrasePenalty", "PhrasePenalty0", [0.2])
    phrases, reordering = TEXT_TABLES if settings["RECIPE"] == "moses" else [COMPACT_TABLE] * 2
    table = f"num-features=4 {factors} table-limit={settings['TABLE_LIMIT']}"
    yield Feature("PhraseDictionaryMemory", "TranslationModel0", [0.2] * 4, table, phrases)
    if (kind := settings["REORDERING"]) != "none":
        table = f"num-features=6 {factors} type={kind}-msd-bidirectional-fe-allff"
        yield Feature("LexicalReordering", "LexicalReordering0", [0.3] * 6, table, reordering)
    yield Feature("Distortion", "Distortion0", [0.3])
    words = f"factor=0 order={settings['LM_ORDER']}"
    yield Feature("KENLM", "LM0", [0.4 if tagged else 0.5], words, "lm.bin")
    if tagged:
        yield Feature("KENLM", "FactorLM0", [0.2], "factor=1", "factor-lm.bin")
    if settings["BILINGUAL_LM_ORDER"] != "0":
        yield Feature("KENLM", "BilingualLM0", [0.1], "bilingual=1", "bilingual-lm.bin")
    if settings["BACKOFF"] == "yes":
        yield Feature(
            "UnknownWordBackoff", "Backoff0", [0.35, 0.9, -0.1, -0.15], "", "source-words"
        )


def model_files(settings: Settings) -> list[str]:
    return [feature.path for feature in features(settings) if feature.path]


def initial_ini(settings: Settings) -> list[str]:
    chosen = list(features(settings))
    return section_lines(
        {
            "input-factors": ["0"],
            "mapping": ["0 T 0"],
            "distortion-limit": [settings["DISTORTION_LIMIT"]],
            "feature": [feature.line() for feature in chosen],
            "weight": weight_lines({feature.name: feature.weights for feature in chosen}),
        }
    )
