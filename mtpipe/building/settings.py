"""The settings of a build: their defaults, the values that they take, and how they combine."""

import re
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from mtpipe.classes.settings import CLASS_COUNTS
from mtpipe.errors import UserError
from mtpipe.lm.settings import ORDERS, LmSettings
from mtpipe.neural.settings import ARCHITECTURES, Recipe, Shape
from mtpipe.phrases.settings import LENGTHS, REORDERINGS, SMOOTHINGS, PhraseSettings
from mtpipe.system.description import (
    CASES,
    LANGUAGE_CODE,
    MAX_COMMAND,
    NEURAL_RECIPES,
    PREPARATIONS,
    RECIPES,
    is_legible,
)
from mtpipe.text.clean_settings import CleanSettings
from mtpipe.tuning.settings import METHODS, METRICS, TuneSettings

Settings = dict[str, str]  # every setting, by its name in SETTINGS


class Values(NamedTuple):
    allow: Callable[[str], object]
    description: str


def _matching(pattern: str, description: str) -> Values:
    return Values(lambda value: re.fullmatch(pattern, value), description)


def _one_of(*choices: str) -> Values:
    return Values(choices.__contains__, f"{', '.join(choices[:-1])} or {choices[-1]}")


def _whole(numbers: range) -> Values:
    """Without leading zeros, since the rules compare numbers as text."""
    return Values(
        lambda value: re.fullmatch("0|-?[1-9][0-9]{0,18}", value) and int(value) in numbers,
        f"a whole number from {numbers[0]} to {numbers[-1]}",
    )


def _or_unset(values: Values) -> Values:
    return Values(lambda value: not value or values.allow(value), values.description)


ANYTHING = _matching(".*", "text on one line")
LANGUAGE = _matching(LANGUAGE_CODE, "a language code, such as de")
COMMAND = Values(is_legible, f"a command of up to {MAX_COMMAND} visible characters")
YES_OR_NO = _one_of("yes", "no")
COUNT, NUMBER, ORDER = _whole(range(1, 10**6)), _whole(range(10**9)), _whole(ORDERS)


class Setting(NamedTuple):
    default: object
    help: str
    values: Values = ANYTHING


SETTINGS = {
    "SRC": Setting("", "Source language, and suffix of its files.", LANGUAGE),
    "TGT": Setting("", "Target language.", LANGUAGE),
    "TRAIN": Setting(
        "",
        "Training corpora: a prefix p for p.de or p.de.gz; a TMX, XLIFF, PO, TSV or CSV file; "
        "a folder of documents in de/ and en/; or two folders.",
    ),
    "DEV": Setting("", "Corpus to tune on; held out of TRAIN if not set."),
    "TEST": Setting(
        "", "Corpus to translate and score; held out of TRAIN if DEV is not set either."
    ),
    "HOLD_OUT": Setting(
        "1000",
        "Most pairs in a held-out set; 0 holds none out.",
        _whole(range(10**5)),
    ),
    "MONO": Setting("", "Prefixes or files of more target text for the language model."),
    "DICTIONARY": Setting("", "Word lists, in any form that TRAIN takes. They are never held out."),
    "WEIGHTS": Setting(
        "",
        "How many times each corpus of TRAIN counts, such as 3 1; learned from DEV if not set.",
        _matching(r"([1-9][0-9]?( +|$))*", "a whole number from 1 to 99 for each corpus of TRAIN"),
    ),
    "BACKTRANSLATE": Setting(
        "no", "Translate MONO back into SRC, and train on those pairs too: yes or no.", YES_OR_NO
    ),
    "WORK": Setting("work/SRC-TGT", "Folder to build in.", _matching(".+", "a folder")),
    "CONFIG": Setting("", "A file of settings, in make's syntax."),
    "ENCODING": Setting("utf-8", "Encoding of all the corpora."),
    "PREPARE": Setting(
        "standard",
        "none takes text as already prepared; RECIPE=characters sets characters.",
        _one_of(*PREPARATIONS),
    ),
    "TOKENIZER": Setting(
        "",
        "Your own tokeniser: a filter that puts spaces between the tokens of each line. "
        "$MTPIPE_LANGUAGE tells it the language.",
        COMMAND,
    ),
    "SRC_TOKENIZER": Setting("", "The same, for the source side only.", COMMAND),
    "TGT_TOKENIZER": Setting("", "The same, for the target side only.", COMMAND),
    "CASE": Setting("true", "true to truecase, lower, or keep.", _one_of(*CASES)),
    "RECIPE": Setting(
        "default",
        "moses builds a system that Moses loads too; hierarchical, one whose phrases have gaps; "
        "characters, one that respells text; "
        "neural, a neural one; hybrid, one that combines the two; "
        "pretrained, one from BASE, which needs no TRAIN.",
        _one_of(*RECIPES),
    ),
    "BASE": Setting("", "A pretrained model: a folder, or a name on the Hugging Face Hub."),
    "PROMPT": Setting("", "Text that BASE expects before each sentence, if it does not say."),
    "SUBWORDS": Setting(
        "0",
        f"Most BPE pieces; 0 keeps words whole. {Recipe().subwords} for a neural model.",
        _whole(range(10**6)),
    ),
    "ARCHITECTURE": Setting(
        Shape().architecture,
        "Of a neural model: transformer, convolutional, gru or lstm.",
        _one_of(*ARCHITECTURES),
    ),
    "CONTEXT": Setting(
        "0",
        "1 lets a neural model see the previous sentence. An empty line ends a document.",
        _one_of("0", "1"),
    ),
    "SHORTLIST": Setting(
        "no", "Export with a shortlist, for a large vocabulary: yes or no.", YES_OR_NO
    ),
    "N_BEST": Setting(
        "100", "Translations that a hybrid takes from its phrases.", _whole(range(1, 10**4))
    ),
    "MIN_WORDS": Setting(CleanSettings().min_words, "Cleaning: fewest words on a side.", COUNT),
    "MAX_WORDS": Setting(CleanSettings().max_words, "Cleaning: most words on a side.", COUNT),
    "RATIO": Setting(
        f"{CleanSettings().ratio:g}",
        "Cleaning: greatest length ratio.",
        _matching(r"[1-9][0-9]*(\.[0-9]+)?", "1 or more"),
    ),
    "DROP": Setting(
        "duplicates copies",
        "Cleaning: any of duplicates, copies, noisy, and overlap with a given DEV and TEST. "
        "Empty with PREPARE=none.",
        _matching(
            r"((duplicates|copies|noisy|overlap)( +|$))*",
            "any of duplicates, copies, noisy and overlap",
        ),
    ),
    "LINK_THRESHOLD": Setting(
        "0.2",
        "Least probability of a word link; higher gives larger tables.",
        _matching(r"0?\.(0[1-9]|[1-9])[0-9]*", "from 0.01 to 0.99"),
    ),
    "PHRASE_LENGTH": Setting(
        PhraseSettings().max_length, "Most words in a phrase.", _whole(LENGTHS)
    ),
    "SMOOTHING": Setting(
        PhraseSettings().smoothing,
        "Phrase smoothing: none, good-turing or kneser-ney.",
        _one_of(*SMOOTHINGS),
    ),
    "REORDERING": Setting(
        "hier", "Lexicalised reordering: hier, wbe or none.", _one_of(*REORDERINGS)
    ),
    "LM_ORDER": Setting(LmSettings().order, "Longest n-gram.", ORDER),
    "CLASSES": Setting(
        "100",
        "Target word classes for the factor LM; 0 for none.",
        _whole(range(CLASS_COUNTS.stop)),
    ),
    "TAGGER": Setting(
        "",
        "In place of classes: a filter that writes a tag for each target word. "
        "A network learns to predict them too.",
    ),
    "SOURCE_TAGGER": Setting(
        "",
        "A filter that writes each source word's lemma, and perhaps more tags, as lemma|tag.",
        COMMAND,
    ),
    "FACTOR_LM_ORDER": Setting("7", "Longest n-gram of classes or tags.", ORDER),
    "BILINGUAL_LM_ORDER": Setting(
        "4", "Longest n-gram of linked words; 0 for none.", _whole(range(10))
    ),
    "BACKOFF": Setting(
        "yes", "Read unknown words as known forms and compounds: yes or no.", YES_OR_NO
    ),
    "LEXICON": Setting(
        "auto",
        "Guess words from stems, and leave out spare ones: yes, no, or auto for a small corpus.",
        _one_of("auto", "yes", "no"),
    ),
    "DISTORTION_LIMIT": Setting(
        "6", "Longest jump; 0 is monotone, -1 unlimited.", _whole(range(-1, 100))
    ),
    "SPAN_LIMIT": Setting(
        "20", "Most words that a hierarchical rule covers, with its gaps.", _whole(range(1, 100))
    ),
    "TABLE_LIMIT": Setting("20", "Translations tried for each phrase; 0 is all.", NUMBER),
    "TUNE": Setting(
        "yes",
        "yes or no; no if there is no DEV and HOLD_OUT is 0.",
        YES_OR_NO,
    ),
    "METRIC": Setting(
        "auto",
        "What tuning raises: bleu, chrf or both. auto is both with a LEXICON, and else bleu.",
        _one_of("auto", *METRICS),
    ),
    "TUNER": Setting(TuneSettings().method, "risk, mira or mert.", _one_of(*METHODS)),
    "SEED": Setting(TuneSettings().seed, "Seed for tuning and for a neural model.", NUMBER),
    "THREADS": Setting(
        "", "Cores for each step; all if not set.", _or_unset(_whole(range(1, 1000)))
    ),
    "SHARDS": Setting(
        "1",
        "Jobs to split tokenising, aligning, the phrase tables and translating into.",
        _whole(range(1, 1000)),
    ),
    "LAUNCHER": Setting(
        "", "Command that runs each of those jobs and waits for it, such as srun -c 4 --mem 8G."
    ),
    "MEMORY": Setting(
        "",
        "Memory for mt-phrases and mt-lm, such as 8G.",
        _matching(r"(?i)([0-9]+(\.[0-9]+)?[KMGT]B?)?", "a size such as 8G"),
    ),
    "IMPORT_FLAGS": Setting("", "More options for mt-import."),
    "SENTALIGN_FLAGS": Setting("", "More options for mt-align-sentences."),
    "CLEAN_FLAGS": Setting("", "More options for mt-clean."),
    "ALIGN_FLAGS": Setting("", "More options for mt-align-words."),
    "PHRASES_FLAGS": Setting("", "More options for mt-phrases."),
    "RULES_FLAGS": Setting("", "More options for mt-phrases --hierarchical."),
    "LM_FLAGS": Setting("", "More options for mt-lm train."),
    "NEURAL_FLAGS": Setting("", "More options for mt-neural train or adapt, such as --minutes 60."),
    "TUNE_FLAGS": Setting("", "More options for mt-tune."),
    "SCORE_FLAGS": Setting("", "More options for mt-score."),
    "REPORT_FLAGS": Setting("", "More options for mt-report."),
}
RESOURCES = ("THREADS", "MEMORY", "SHARDS", "LAUNCHER")  # which change no result
MOSES_MAX_ORDER = 6
BEYOND_MOSES = {"CLASSES": "0", "TAGGER": "", "BILINGUAL_LM_ORDER": "0", "BACKOFF": "no"}
ONLY_FLAT = {"REORDERING": "none", "DISTORTION_LIMIT": "-1"}  # as a hierarchical system has them
RECIPE_DEFAULTS: dict[str, Mapping[str, object]] = {
    **{recipe: {"SUBWORDS": Recipe().subwords} for recipe in NEURAL_RECIPES},
    "moses": BEYOND_MOSES | {"REORDERING": "wbe"},
    "hierarchical": ONLY_FLAT,
    "characters": BEYOND_MOSES
    | {
        "PREPARE": "characters",
        "MAX_WORDS": "999999",
        "DROP": "",
        "REORDERING": "none",
        "DISTORTION_LIMIT": "0",
        "LM_ORDER": "10",
    },
}


def defaults(given: Mapping[str, str]) -> Settings:
    """Some defaults depend on the settings that are given."""
    values = {name: setting.default for name, setting in SETTINGS.items()}
    values |= RECIPE_DEFAULTS.get(given.get("RECIPE", ""), {})
    values["WORK"] = f"work/{given.get('SRC', '')}-{given.get('TGT', '')}"
    values["SRC_TOKENIZER"] = values["TGT_TOKENIZER"] = given.get("TOKENIZER", "")
    if given.get("PREPARE") == "none":
        values["DROP"] = ""
    if not given.get("DEV") and (given.get("HOLD_OUT") == "0" or not given.get("TRAIN")):
        values["TUNE"] = "no"
    return {name: str(value) for name, value in values.items()}


def held_out(settings: Settings) -> list[str]:
    """The sets to take from TRAIN. Whoever gives a DEV has split their data, and loses none."""
    if settings["DEV"] or settings["HOLD_OUT"] == "0" or not settings["TRAIN"]:
        return []
    return ["dev"] * (settings["TUNE"] == "yes") + ["test"] * (not settings["TEST"])


def check(settings: Settings, goals: Sequence[str]) -> None:
    needed = (
        ("SRC", "TGT")
        if settings["BASE"] or settings["RECIPE"] == "pretrained"
        else ("SRC", "TGT", "TRAIN")
    )
    if missing := [name for name in needed if not settings[name]]:
        raise UserError(f"{', '.join(missing)} not set; give SRC=de TGT=en TRAIN=corpus/train")
    for name, value in settings.items():
        if not SETTINGS[name].values.allow(value):
            raise UserError(
                f"{name}={value} is not valid; give {SETTINGS[name].values.description}"
            )
    _check_recipe(settings)
    _check_hierarchical(settings)
    _check_source_tagger(settings)
    _check_pretrained(settings, goals)
    _check_sets(settings, goals)
    if settings["SRC"] == settings["TGT"]:
        raise UserError("SRC and TGT are the same; give the two sides different suffixes")
    if int(settings["MIN_WORDS"]) > int(settings["MAX_WORDS"]):
        raise UserError("MIN_WORDS is above MAX_WORDS; change one")
    try:
        "".encode(settings["ENCODING"])
    except LookupError:
        raise UserError(f"ENCODING={settings['ENCODING']} is not a known text encoding") from None


def _check_recipe(settings: Settings) -> None:
    if (settings["RECIPE"] == "characters") != (settings["PREPARE"] == "characters"):
        raise UserError("characters is a whole recipe; give RECIPE=characters and no PREPARE")
    for name, off in BEYOND_MOSES.items():
        if settings["RECIPE"] == "moses" and settings[name] != off:
            raise UserError(f"Moses cannot load what {name} adds; leave out {name} or RECIPE")
    if settings["RECIPE"] == "moses" and settings["LEXICON"] == "yes":
        raise UserError("Moses cannot load what LEXICON adds; leave out LEXICON or RECIPE")
    if settings["RECIPE"] == "moses" and int(settings["LM_ORDER"]) > MOSES_MAX_ORDER:
        raise UserError(f"Moses loads no order above {MOSES_MAX_ORDER}; lower LM_ORDER")
    if settings["PREPARE"] != "standard" and (
        settings["SRC_TOKENIZER"] or settings["TGT_TOKENIZER"]
    ):
        raise UserError(f"PREPARE={settings['PREPARE']} does not tokenise; leave out TOKENIZER")
    if settings["RECIPE"] == "characters" and settings["SUBWORDS"] != "0":
        raise UserError("characters cannot be split further; leave out SUBWORDS")
    if "--architecture" in settings["NEURAL_FLAGS"]:
        raise UserError("the build has to know the architecture; give it as ARCHITECTURE")
    if "--context" in settings["NEURAL_FLAGS"]:
        raise UserError("the build has to keep the documents' boundaries; give CONTEXT=1")
    if settings["CONTEXT"] == "1" and (recipe := settings["RECIPE"]) != "neural":
        raise UserError(
            f"RECIPE={recipe} reads no context; leave out CONTEXT, or give RECIPE=neural"
        )
    if settings["RECIPE"] == "hybrid" and settings["TUNE"] == "no":
        raise UserError("a hybrid has to be tuned; give DEV=prefix and leave out TUNE")
    if settings["RECIPE"] == "neural" and settings["MONO"] and settings["BACKTRANSLATE"] == "no":
        raise UserError(
            "a neural system has no language model; leave out MONO, or give BACKTRANSLATE=yes"
        )
    if settings["BACKTRANSLATE"] == "yes" and not settings["MONO"]:
        raise UserError("there is nothing to translate back; give target text as MONO")


def _check_hierarchical(settings: Settings) -> None:
    if settings["RECIPE"] == "hierarchical":
        if given := [name for name, off in ONLY_FLAT.items() if settings[name] != off]:
            raise UserError(f"rules do their own reordering; leave out {given[0]} or RECIPE")
    elif given := [n for n in ("SPAN_LIMIT", "RULES_FLAGS") if settings[n] != SETTINGS[n].default]:
        raise UserError(f"{given[0]} is for rules; give RECIPE=hierarchical, or leave it out")


def _check_source_tagger(settings: Settings) -> None:
    if not settings["SOURCE_TAGGER"] or (recipe := settings["RECIPE"]) in NEURAL_RECIPES:
        return
    if recipe not in ("default", "hierarchical"):
        raise UserError(f"RECIPE={recipe} reads no source tags; leave out SOURCE_TAGGER or RECIPE")
    if settings["SUBWORDS"] != "0":
        raise UserError("pieces of words have no lemmas; leave out SOURCE_TAGGER or SUBWORDS")


def _check_pretrained(settings: Settings, goals: Sequence[str]) -> None:
    if (settings["RECIPE"] == "pretrained") != bool(settings["BASE"]):
        raise UserError("RECIPE=pretrained and BASE=name-or-folder go together; give both")
    if not settings["BASE"]:
        return
    if settings["SUBWORDS"] != "0":
        raise UserError("a pretrained model has its own subwords; leave out SUBWORDS")
    whole = ("all", "system", "translate", "score", "report")
    needing_train = ("DEV", "MONO", "DICTIONARY", "WEIGHTS", "NEURAL_FLAGS")
    unused = [name for name in needing_train if settings[name]]
    if not settings["TRAIN"] and (unused := unused + [g for g in goals if g not in whole]):
        raise UserError(f"{unused[0]} needs a corpus; give TRAIN, or leave it out")
    if settings["TRAIN"] and settings["TUNE"] == "no":
        raise UserError("a dev set decides what to keep; give DEV=prefix and leave out TUNE")


def _check_sets(settings: Settings, goals: Sequence[str]) -> None:
    held = held_out(settings)
    if not (settings["DEV"] or "dev" in held) and (settings["TUNE"] == "yes" or "tune" in goals):
        raise UserError("tuning needs held-out text; give DEV=prefix")
    if not (settings["TEST"] or "test" in held) and {"translate", "score"} & set(goals):
        raise UserError("there is nothing to translate; give TEST=prefix")
