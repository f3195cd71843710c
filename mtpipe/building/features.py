"""The features that a build's settings call for, and their moses.ini before tuning."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from mtpipe.building.settings import Settings
from mtpipe.formats.moses_ini import section_lines, weight_lines
from mtpipe.phrases.settings import COMPACT_RULES, COMPACT_TABLE, GLUE_GRAMMAR, TEXT_TABLES

LEXICON = "lexicon.tsv"  # the rules leave it empty for a large corpus
LEMMAS = "lemma-table.bin"
# Not 1, since a word that is copied keeps its factors, and its lemma would pass for its class.
_LEMMA_FACTOR = 2
_FEW_OPTIONS = 10  # a word with fewer was seen only a few times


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
    if settings["SOURCE_TAGGER"]:
        yield _lemma_table(settings, table)
    if (kind := settings["REORDERING"]) != "none":
        table = f"num-features=6 {factors} type={kind}-msd-bidirectional-fe-allff"
        yield Feature("LexicalReordering", "LexicalReordering0", [0.3] * 6, table, reordering)
    if settings["RECIPE"] == "hierarchical":
        yield Feature("PhraseDictionaryMemory", "Rules0", [0.2] * 4, table, COMPACT_RULES)
        yield Feature("PhraseDictionaryMemory", "Glue0", [0.5], "num-features=1", GLUE_GRAMMAR)
    else:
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
    if _may_have_lexicon(settings):
        yield Feature("Lexicon", "Lexicon0", [-0.3, 0.5, -1.2, -2.2, -1, 1], "", LEXICON)


def _lemma_table(settings: Settings, like: str) -> Feature:
    options = like.replace("input-factor=0", f"input-factor={_LEMMA_FACTOR}")
    options += f" backoff-options={_FEW_OPTIONS}"
    options += " own-reordering=1" if settings["REORDERING"] != "none" else ""
    return Feature("PhraseDictionaryMemory", "LemmaModel0", [0.2] * 4, options, LEMMAS)


def _paths(chosen: list[Feature]) -> dict[str, list[str]]:
    """Each table is a path of its own. That of lemmas is only for single words."""
    tables = [feature.path for feature in chosen if feature.kind == "PhraseDictionaryMemory"]
    sections = {"input-factors": ["0"], "mapping": [f"{n} T {n}" for n in range(len(tables))]}
    if LEMMAS in tables:
        sections["input-factors"].append(str(_LEMMA_FACTOR))
        sections["decoding-graph-backoff"] = ["1" if path == LEMMAS else "0" for path in tables]
    return sections


def _may_have_lexicon(settings: Settings) -> bool:
    """Unasked, it is only for whole words, and for weights that are tuned: they vary widely."""
    whole = settings["SUBWORDS"] == "0" or settings["RECIPE"] == "hybrid"
    suited = whole and settings["BACKOFF"] == settings["TUNE"] == "yes"
    return settings["LEXICON"] == "yes" or (settings["LEXICON"] == "auto" and suited)


def model_files(settings: Settings) -> list[str]:
    return [feature.path for feature in features(settings) if feature.path]


def _search(settings: Settings, tables: int) -> dict[str, list[str]]:
    if settings["RECIPE"] != "hierarchical":
        return {"distortion-limit": [settings["DISTORTION_LIMIT"]]}
    return {
        "search-algorithm": ["3"],
        "max-chart-span": [*[settings["SPAN_LIMIT"]] * (tables - 1), "1000"],
    }


def initial_ini(settings: Settings, model: Path | None = None) -> list[str]:
    """Once the `model` folder is built, it shows whether there is a lexicon."""
    chosen = [
        feature
        for feature in features(settings)
        if not (model and feature.path == LEXICON and not (model / LEXICON).stat().st_size)
    ]
    paths = _paths(chosen)
    return section_lines(
        {
            **paths,
            **_search(settings, len(paths["mapping"])),
            "feature": [feature.line() for feature in chosen],
            "weight": weight_lines({feature.name: feature.weights for feature in chosen}),
        }
    )
