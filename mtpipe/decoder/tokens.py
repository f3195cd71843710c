"""How a model spells tokens: in the input, in options, for its features and in the output."""

import os

import numpy as np

from mtpipe.decoder.config import REORDERING, Config
from mtpipe.decoder.factors import UNKNOWN, source_view, view_of
from mtpipe.decoder.mapping import BAR, WORD, factors_of
from mtpipe.decoder.settings import Settings
from mtpipe.decoder.views import EVERY_WORD, keys_in, phrases_in
from mtpipe.errors import BadLine, UserError
from mtpipe.formats.xml_input import split
from mtpipe.ragged import Array, Ragged
from mtpipe.tables.table import SPAN, Pairs, Phrases


class Tokens:
    def __init__(self, config: Config, settings: Settings) -> None:
        self._config, self._factors = config, config.factors
        target = config.factors.target
        wanted = target if settings.report_all_factors else settings.output_factors
        if lacking := set(wanted) - set(target):
            message = f"no table makes the output factor {min(lacking)}; check -output-factors"
            raise config.ini.error(message)
        between = os.fsencode(settings.output_factor_delimiter) or config.factors.delimiter
        if between.split() != [between]:  # words are counted by their spaces
            raise UserError("-output-factor-delimiter holds white space; choose another")
        self.shown = view_of(target, wanted, BAR, between)

    def check(self, lines: bytes) -> None:
        """That each of the input's tokens has its factors."""
        count, delimiter = len(self._factors.source), self._factors.delimiter
        for index, line in enumerate(lines.split(b"\n") if count > 1 else ()):
            for token in split(line):
                if token.count(delimiter) < count - 1:
                    word, between = (
                        own[:80].decode(errors="replace") for own in (token, delimiter)
                    )
                    remedy = f"give each word {count}, with {between} between them"
                    raise BadLine(f"{word} lacks factors of [input-factors]; {remedy}", index)

    def word(self, token: bytes) -> bytes:
        return self._factors.word(token)

    def words(self, text: Array, bounds: Array) -> tuple[Array, Array]:
        """Of all the input's tokens: a text, and the bounds of each word in it."""
        view = source_view(self._config, (WORD,))
        return phrases_in(view, Phrases(text, bounds, np.empty(0, SPAN)))[:2]

    def copy(self, token: bytes) -> bytes:
        """One of the input's as a target token. As in Moses, its factors keep their numbers."""
        return self._joined(self._factors.split(token))

    def of_word(self, word: bytes) -> bytes:
        return self._joined({WORD: word})

    def _joined(self, factors: dict[int, bytes]) -> bytes:
        return BAR.join([factors.get(number, UNKNOWN) for number in self._factors.target])

    def bilingual(self, phrases: Phrases) -> Phrases:
        """Source phrases as a bilingual language model reads them."""
        return phrases_in(source_view(self._config, self._config.bilingual), phrases)

    def reordering_keys(self, phrases: Phrases, pairs: Pairs, rows: Array) -> tuple[Array, Array]:
        """The keys that a reordering table has for the phrases, and for the targets in `rows`."""
        targets, factors = pairs.targets[rows], self._factors
        for table in self._config.of_kind(REORDERING):
            source = source_view(self._config, factors_of(table, "input-factor"))
            phrases, wanted = phrases_in(source, phrases), factors_of(table, "output-factor")
            if not factors.spells_as_options(wanted):
                view = view_of(factors.target, wanted, BAR, factors.delimiter)
                entries = Ragged(pairs.entries, pairs.entry_starts).take(rows)
                targets = keys_in(view, entries, EVERY_WORD)
        return phrases.spans["key"], targets
