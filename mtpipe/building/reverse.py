"""The system that translates MONO back into the source language (Sennrich et al. 2016).

Whatever the recipe, it is a phrase-based one: that trains in minutes, and needs few pairs.
"""

import os

from mtpipe.building.settings import RESOURCES, Settings
from mtpipe.building.work_folder import MODEL, TEXTS

_SHAPING = ("PREPARE", "CASE", "MIN_WORDS", "MAX_WORDS", "RATIO", "SEED", "TUNER", "TUNE_FLAGS")


def reverse_settings(settings: Settings) -> Settings:
    """Those that decide its bytes, apart from its texts."""
    return {name: settings[name] for name in _SHAPING} | {
        "SRC": settings["TGT"],
        "TGT": settings["SRC"],
        "SRC_TOKENIZER": settings["TGT_TOKENIZER"],
        "TGT_TOKENIZER": settings["SRC_TOKENIZER"],
        "RECIPE": "characters" if settings["RECIPE"] == "characters" else "default",
        "DROP": " ".join(word for word in settings["DROP"].split() if word != "overlap"),
    }


def reverse_arguments(settings: Settings, tuned: bool) -> list[str]:
    """For mt-make, in the work folder. A held-out dev set is empty if TRAIN is tiny."""
    tuned = tuned and os.path.getsize(f"{TEXTS}/dev.{settings['SRC']}") > 0
    values = reverse_settings(settings) | {name: settings[name] for name in RESOURCES}
    values |= {
        "TRAIN": f"{TEXTS}/own",
        "DEV": f"{TEXTS}/dev" if tuned else "",
        "DICTIONARY": f"{TEXTS}/dictionary" if settings["DICTIONARY"] else "",
        "HOLD_OUT": "0",
        "WORK": f"{MODEL}/reverse",
    }
    given = (f"{name}={text.replace('$', '$$')}" for name, text in values.items())
    return ["--quiet", "-B", "system", *given]  # over the last one, which may have lessons
