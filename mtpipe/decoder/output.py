"""Translations as Moses prints them: best lines, n-best lists and word links."""

import os
from collections.abc import Iterator
from typing import NamedTuple

from mtpipe.decoder.config import Config
from mtpipe.decoder.mbr import least_risk
from mtpipe.decoder.settings import Settings
from mtpipe.decoder.translations import Phrase, Translations, Wanted
from mtpipe.formats.n_best import LineWriter
from mtpipe.formats.xml_input import Markup


class Output(NamedTuple):
    best: bytes
    n_best: bytes
    links: bytes
    graph: bytes = b""


class Writer:
    def __init__(self, config: Config, settings: Settings) -> None:
        self._settings = settings
        self._decorated = bool(
            settings.report_segmentation or settings.mark_unknown or settings.placeholder_factor
        )
        self.wanted = _wanted(settings, self._decorated)
        self._columns = config.tunable_columns()
        self._lines = LineWriter({f.name: len(config.columns[f.name]) for f in config.tunable()})

    def write(self, sentences: list[Translations], markup: list[Markup], first: int) -> Output:
        settings = self._settings
        best, links = [], []
        n_best: list[bytes] = []
        for number, (translations, marked) in enumerate(zip(sentences, markup), first):
            if not (texts := translations.texts):  # the reference cannot be reached
                best.append(b"\n")
                links.append(b"\n" * bool(settings.alignment_output_file))
                continue
            if self._decorated:
                texts = [self._text(phrases, marked) for phrases in translations.phrases]
            chosen = 0
            if settings.minimum_bayes_risk:
                chosen = least_risk(translations, settings.mbr_size, settings.mbr_scale)
            line = texts[chosen]
            if settings.recover_input_path:
                line = b"%s ||| %s" % (translations.inputs[chosen], line)
            if settings.output_hypo_score:
                line = b"%g %s" % (translations.scores[chosen], line)
            if settings.print_alignment_info:
                line += b" ||| " + _links(translations.phrases[chosen])
            best.append(line + b"\n")
            if settings.alignment_output_file:
                links.append(_links(translations.phrases[chosen]) + b"\n")
            if settings.n_best_list:
                texts = texts[: settings.n_best_list.size]
                n_best += self._n_best(number + settings.start_translation_id, texts, translations)
        return Output(b"".join(best), b"".join(n_best), b"".join(links))

    def _n_best(self, number: int, texts: list[bytes], found: Translations) -> Iterator[bytes]:
        rows = zip(texts, found.values[:, self._columns].tolist(), found.scores)
        for rank, (text, values, score) in enumerate(rows):
            more = []
            if self._settings.include_segmentation_in_n_best:
                more.append(_segmentation(found.phrases[rank]))
            if self._settings.print_alignment_info_in_n_best:
                more.append(_links(found.phrases[rank]))
            if self._settings.recover_input_path:
                more.append(found.inputs[rank])
            yield self._lines.line(number, text + b" ", values, score, *more)  # spaced as by Moses

    def _text(self, phrases: list[Phrase], markup: Markup) -> bytes:
        settings, text = self._settings, []
        for phrase in phrases:
            words = list(phrase.words)
            for source, target in phrase.links:
                if target < len(words):
                    words[target] = markup.entities.get(phrase.start + source, words[target])
            if phrase.unknown and settings.mark_unknown:
                prefix, suffix = settings.unknown_word_prefix, settings.unknown_word_suffix
                words = [os.fsencode(prefix) + word + os.fsencode(suffix) for word in words]
            if words and settings.report_segmentation:
                words.append(b"|%d-%d|" % (phrase.start, phrase.end - 1))
            text += words
        return b" ".join(text)


def _wanted(settings: Settings, decorated: bool) -> Wanted:
    _, size, distinct = settings.n_best_list or ("", 1, True)
    if settings.minimum_bayes_risk:
        size, distinct = max(size, settings.mbr_size), True
    links = settings.print_alignment_info or settings.alignment_output_file
    columns = settings.include_segmentation_in_n_best or settings.print_alignment_info_in_n_best
    return Wanted(
        size, distinct, bool(decorated or links or columns or settings.recover_input_path)
    )


def _placed(phrases: list[Phrase]) -> Iterator[tuple[Phrase, int]]:
    """Each phrase with the position of its first target word."""
    position = 0
    for phrase in phrases:
        yield phrase, position
        position += len(phrase.words)


def _links(phrases: list[Phrase]) -> bytes:
    return b" ".join(
        b"%d-%d" % (phrase.start + source, position + target)
        for phrase, position in _placed(phrases)
        for source, target in sorted(phrase.links)
    )


def _segmentation(phrases: list[Phrase]) -> bytes:
    return b" ".join(
        _span(phrase.start, phrase.end) + b"=" + _span(position, position + len(phrase.words))
        for phrase, position in _placed(phrases)
    )


def _span(start: int, end: int) -> bytes:
    return b"%d-%d" % (start, end - 1) if end > start + 1 else b"%d" % start
