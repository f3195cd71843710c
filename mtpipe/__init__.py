"""A Moses-style machine translation suite. docs/python.md describes the names below."""

from os import PathLike

__version__ = "0.1.0"

# Each name's module is imported on first use, so that `import mtpipe` takes no time.
_EXPORTS = {
    "detokenize": "mtpipe.text.call",
    "tokenize": "mtpipe.text.call",
    "LanguageModel": "mtpipe.lm.language_model",
    "Translator": "mtpipe.system.translator",
    "UserError": "mtpipe.errors",
    "score": "mtpipe.metrics.call",
    "WordAligner": "mtpipe.wordalign.aligner",
    "align_words": "mtpipe.wordalign.aligner",
    "segment_words": "mtpipe.text.unspaced",
    "align_sentences": "mtpipe.sentalign.call",
    "build": "mtpipe.building.call",
    "learn": "mtpipe.building.lesson_corpora",
}

TYPE_CHECKING = False  # importing typing would take longer than all the rest of this module
if TYPE_CHECKING:  # the same names, for type checkers and editors
    from mtpipe.building.call import build as build
    from mtpipe.building.lesson_corpora import learn as learn
    from mtpipe.errors import UserError as UserError
    from mtpipe.lm.language_model import LanguageModel as LanguageModel
    from mtpipe.metrics.call import score as score
    from mtpipe.sentalign.call import align_sentences as align_sentences
    from mtpipe.system.translator import Translator as Translator
    from mtpipe.text.call import detokenize as detokenize
    from mtpipe.text.call import tokenize as tokenize
    from mtpipe.text.unspaced import segment_words as segment_words
    from mtpipe.wordalign.aligner import WordAligner as WordAligner
    from mtpipe.wordalign.aligner import align_words as align_words
else:
    __all__ = ["load", *_EXPORTS]

    def __getattr__(name: str) -> object:
        from importlib import import_module

        if name not in _EXPORTS:
            raise AttributeError(f"module 'mtpipe' has no attribute {name!r}")
        globals()[name] = value = getattr(import_module(_EXPORTS[name]), name)
        return value

    def __dir__() -> list[str]:
        return sorted(__all__)


def load(
    system: str | PathLike[str],
    glossary: str | PathLike[str] | None = None,
    translation_memory: str | PathLike[str] | None = None,
    threads: int | None = None,
    allow_tokenizer: bool = False,
    min_match: int | None = None,
) -> "Translator":
    """Open a system folder, as in `load("work/de-en/system").translate(["Ein Hund."])`.

    Bad files raise mtpipe.errors.UserError. By default all the usable cores translate.
    A system built with TOKENIZER or SOURCE_TAGGER runs that command, and needs `allow_tokenizer`.
    `min_match` is as mt-translate's --min-match.
    """
    from pathlib import Path

    from mtpipe.documents.matches import MIN_MATCH
    from mtpipe.files import TextFile
    from mtpipe.parallel import usable_cores
    from mtpipe.system.translator import Translator

    terms, memory = ([TextFile(path)] if path else [] for path in (glossary, translation_memory))
    threads = threads or usable_cores()
    least = MIN_MATCH if min_match is None else min_match
    return Translator(Path(system), threads, terms, memory, allow_tokenizer, least).loaded()
