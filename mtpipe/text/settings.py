"""The settings of the tokeniser."""

from typing import NamedTuple


class TokenizerSettings(NamedTuple):
    lowercase: bool = False
    escaped: bool = True
    plain_apostrophes: bool = False
    normalize: bool = False  # the form in which builds learn from a corpus
    sacremoses_only: bool = False  # the tokens that systems of format 1 were trained on
