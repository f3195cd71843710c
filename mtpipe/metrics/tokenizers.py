"""Which of sacreBLEU's tokenisers cuts a text into the words that BLEU counts."""

from collections.abc import Callable, Sequence
from functools import cache, partial

import regex
from sacrebleu.metrics.bleu import BLEU

from mtpipe.metrics.settings import ScoreSettings
from mtpipe.progress import log
from mtpipe.text.language import base_language

DEFAULT = "13a"
_NEED_SPACES = ("13a", "none", "intl")
# sacreBLEU has rules for three languages. Others that are written without spaces are scored by
# characters, since its one tokeniser for them downloads a model.
_LANGUAGES = {
    "zh": "zh zho cmn yue wuu lzh",
    "ja-mecab": "ja jpn",
    "ko-mecab": "ko kor",
    "char": "th tha lo lao km khm my mya bo bod dz dzo",
}
_KANA = r"\p{Hiragana}\p{Katakana}"
_SOUTHEAST_ASIAN = r"\p{Line_Break=Complex_Context}\p{Tibetan}"
_SAMPLE = 300  # lines, and characters of each


def tokenizer_for(language: str | None) -> str:
    code = base_language(language or "")
    return next((name for name, codes in _LANGUAGES.items() if code in codes.split()), DEFAULT)


def choose_tokenizer(settings: ScoreSettings, references: Sequence[str]) -> str:
    """Tells the user if text without spaces decides the choice, or would spoil a score."""
    name, needed = settings.tokenize or tokenizer_for(settings.language), _needed(references)
    unspaced = "the references have no spaces between their words, so"
    if needed and "ter" in settings.metrics:
        log.warning("%s TER takes a whole clause for a word; use chrF", unspaced)
    if not needed or name not in _NEED_SPACES or "bleu" not in settings.metrics:
        return name
    if settings.tokenize:
        log.warning("%s BLEU with %s is near 0; use --tokenize %s", unspaced, name, needed)
        return name
    log.warning("%s BLEU uses --tokenize %s; -l names their language", unspaced, needed)
    return needed


def _needed(lines: Sequence[str]) -> str | None:
    """The tokeniser for these lines' script, if they do not mark their words with spaces."""
    sample = " ".join(line[:_SAMPLE] for line in lines[:: 1 + len(lines) // _SAMPLE])

    def count(pattern: str) -> int:
        return sum(map(len, regex.findall(pattern, sample)))

    han, kana, other = count(r"\p{Han}+"), count(f"[{_KANA}]+"), count(f"[{_SOUTHEAST_ASIAN}]+")
    # Text that was cut into words already has few tokens as long as these.
    runs, letters = count(r"\S{10,}" if other > han + kana else r"\S{4,}"), count(r"\S+")
    if 4 * (han + kana + other) <= letters or 2 * runs <= letters:
        return None
    return "char" if other > han + kana else "ja-mecab" if 10 * kana > han else "zh"


@cache
def word_splitter(name: str) -> Callable[[str], str]:
    """Puts spaces between BLEU's tokens."""
    tokenizer = BLEU(tokenize=name).tokenizer
    return partial(_word_by_word, tokenizer) if name == "13a" else tokenizer


def _word_by_word(tokenize: Callable[[str], str], line: str) -> str:
    """No rule of 13a looks past a space, and most words need none; sacreBLEU remembers the rest."""
    words = [word if word.isalnum() else tokenize(word) for word in line.split(" ")]
    return " ".join(filter(None, words))
