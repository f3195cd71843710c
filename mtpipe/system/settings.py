"""The settings of a build, with their defaults and values. A system records some of them."""

import re
from typing import NamedTuple

from mtpipe.neural.settings import ARCHITECTURES, Recipe


class Values(NamedTuple):
    pattern: str
    description: str

    def allow(self, value: str) -> bool:
        return re.fullmatch(self.pattern, value) is not None


def _one_of(*choices: str) -> Values:
    return Values("|".join(choices), f"{', '.join(choices[:-1])} or {choices[-1]}")


ANYTHING = Values(".*", "text on one line")
LANGUAGE = Values(r"[A-Za-z0-9][A-Za-z0-9_-]*", "a language code, such as de")
COUNT = Values(r"[1-9][0-9]{0,5}", "a whole number from 1")
NUMBER = Values(r"[0-9]{1,9}", "a whole number")
ORDER = Values("[1-9][0-9]?", "from 1 to 99")

NEURAL_RECIPES = ("neural", "hybrid")
NEURAL_SUBWORDS = str(Recipe().subwords)


class Setting(NamedTuple):
    default: str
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
        Values("0|[1-9][0-9]{0,4}", "from 0 to 99999"),
    ),
    "MONO": Setting("", "Prefixes or files of more target text for the language model."),
    "WORK": Setting("work/$(SRC)-$(TGT)", "Folder to build in.", Values(".+", "a folder")),
    "CONFIG": Setting("", "A file of settings, in make's syntax."),
    "ENCODING": Setting("utf-8", "Encoding of all the corpora."),
    "PREPARE": Setting(
        "standard",
        "none takes text as already prepared; RECIPE=characters sets characters.",
        _one_of("standard", "none", "characters"),
    ),
    "CASE": Setting("true", "true to truecase, lower, or keep.", _one_of("true", "lower", "keep")),
    "RECIPE": Setting(
        "default",
        "moses builds a system that Moses loads too; characters, one that respells text; "
        "neural, a neural one; hybrid, one whose phrases a neural model reranks.",
        _one_of("default", "moses", "characters", "neural", "hybrid"),
    ),
    "SUBWORDS": Setting(
        "0",
        f"Most BPE pieces; 0 keeps words whole. {NEURAL_SUBWORDS} for a neural model.",
        Values("0|[1-9][0-9]{0,5}", "from 0 to 999999"),
    ),
    "ARCHITECTURE": Setting(
        "transformer", "Of a neural model: transformer, gru or lstm.", _one_of(*ARCHITECTURES)
    ),
    "SHORTLIST": Setting(
        "no", "Export with a shortlist, for a large vocabulary: yes or no.", _one_of("yes", "no")
    ),
    "N_BEST": Setting(
        "100", "Translations that a hybrid reranks.", Values("[1-9][0-9]{0,3}", "from 1 to 9999")
    ),
    "MIN_WORDS": Setting("1", "Cleaning: fewest words on a side.", COUNT),
    "MAX_WORDS": Setting("80", "Cleaning: most words on a side.", COUNT),
    "RATIO": Setting(
        "9", "Cleaning: greatest length ratio.", Values(r"[1-9][0-9]*(\.[0-9]+)?", "1 or more")
    ),
    "DROP": Setting(
        "$(if $(filter none,$(PREPARE)),,duplicates copies)",
        "Cleaning: any of duplicates, copies, and overlap with a given DEV and TEST.",
        Values(r"((duplicates|copies|overlap)( +|$))*", "any of duplicates, copies and overlap"),
    ),
    "LINK_THRESHOLD": Setting(
        "0.2",
        "Least probability of a word link; higher gives larger tables.",
        Values(r"0?\.(0[1-9]|[1-9])[0-9]*", "from 0.01 to 0.99"),
    ),
    "PHRASE_LENGTH": Setting(
        "7", "Most words in a phrase.", Values("[1-9]|[12][0-9]|3[012]", "from 1 to 32")
    ),
    "SMOOTHING": Setting(
        "kneser-ney",
        "Phrase smoothing: none, good-turing or kneser-ney.",
        _one_of("none", "good-turing", "kneser-ney"),
    ),
    "REORDERING": Setting(
        "hier", "Lexicalised reordering: hier, wbe or none.", _one_of("hier", "wbe", "none")
    ),
    "LM_ORDER": Setting("5", "Longest n-gram.", ORDER),
    "CLASSES": Setting(
        "100",
        "Target word classes for the factor LM; 0 for none.",
        Values("0|[1-9][0-9]{0,2}|[1-4][0-9]{3}", "from 0 to 4999"),
    ),
    "TAGGER": Setting("", "In place of classes: a filter that writes a tag for each target word."),
    "FACTOR_LM_ORDER": Setting("7", "Longest n-gram of classes or tags.", ORDER),
    "BILINGUAL_LM_ORDER": Setting(
        "4", "Longest n-gram of linked words; 0 for none.", Values("[0-9]", "from 0 to 9")
    ),
    "BACKOFF": Setting(
        "yes", "Read unknown words as known forms and compounds: yes or no.", _one_of("yes", "no")
    ),
    "DISTORTION_LIMIT": Setting(
        "6", "Longest jump; 0 is monotone, -1 unlimited.", Values("-1|[0-9]{1,2}", "from -1 to 99")
    ),
    "TABLE_LIMIT": Setting("20", "Translations tried for each phrase; 0 is all.", NUMBER),
    "TUNE": Setting(
        "$(if $(DEV)$(filter-out 0,$(HOLD_OUT)),yes,no)",
        "yes or no; yes if a DEV is given or can be held out.",
        _one_of("yes", "no"),
    ),
    "TUNER": Setting("mira", "mira or mert.", _one_of("mira", "mert")),
    "SEED": Setting("1", "Seed for tuning and for a neural model.", NUMBER),
    "THREADS": Setting(
        "", "Cores for each step; all if not set.", Values("([1-9][0-9]{0,2})?", "from 1 to 999")
    ),
    "SHARDS": Setting(
        "1",
        "Jobs to split tokenising, aligning, the phrase tables and translating into.",
        Values("[1-9][0-9]{0,2}", "from 1 to 999"),
    ),
    "LAUNCHER": Setting(
        "", "Command that runs each of those jobs and waits for it, such as srun -c 4 --mem 8G."
    ),
    "MEMORY": Setting(
        "",
        "Memory for mt-phrases and mt-lm, such as 8G.",
        Values(r"(?i)([0-9]+(\.[0-9]+)?[KMGT]B?)?", "a size such as 8G"),
    ),
    "IMPORT_FLAGS": Setting("", "More options for mt-import."),
    "SENTALIGN_FLAGS": Setting("", "More options for mt-align-sentences."),
    "CLEAN_FLAGS": Setting("", "More options for mt-clean."),
    "ALIGN_FLAGS": Setting("", "More options for mt-align-words."),
    "PHRASES_FLAGS": Setting("", "More options for mt-phrases."),
    "LM_FLAGS": Setting("", "More options for mt-lm train."),
    "NEURAL_FLAGS": Setting("", "More options for mt-neural train, such as --minutes 60."),
    "TUNE_FLAGS": Setting("", "More options for mt-tune."),
    "SCORE_FLAGS": Setting("", "More options for mt-score."),
    "REPORT_FLAGS": Setting("", "More options for mt-report."),
}
MOSES_MAX_ORDER = 6
BEYOND_MOSES = {"CLASSES": "0", "TAGGER": "", "BILINGUAL_LM_ORDER": "0", "BACKOFF": "no"}
RECIPE_DEFAULTS = {
    **{recipe: {"SUBWORDS": NEURAL_SUBWORDS} for recipe in NEURAL_RECIPES},
    "moses": BEYOND_MOSES | {"REORDERING": "wbe"},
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
