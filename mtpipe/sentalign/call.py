"""The sentence aligner for Python callers, on lists of strings."""

from collections.abc import Iterable, Mapping
from typing import Any

from mtpipe.encoder.vectors import Encoder
from mtpipe.errors import UserError, strings
from mtpipe.files import StrPath
from mtpipe.parallel import usable_cores
from mtpipe.sentalign.aligner import align
from mtpipe.sentalign.output import Alignment, SentencePair
from mtpipe.sentalign.reading import document_of_lines
from mtpipe.sentalign.settings import SentenceAlignSettings
from mtpipe.text.whitespace import one_line


def align_sentences(
    source: Iterable[str],
    target: Iterable[str],
    *,
    dictionary: Mapping[str, str] | None = None,
    encoder: StrPath | None = None,
    threads: int | None = None,
    **settings: Any,
) -> list[SentencePair]:
    """The sentences of two documents that translate each other. Empty strings part paragraphs.

    `settings` are the fields of SentenceAlignSettings.
    """
    chosen = SentenceAlignSettings(**settings)
    if not 0 <= chosen.min_score <= 1:
        raise UserError("min_score must be from 0 to 1")
    if chosen.length_only and encoder:
        raise UserError("length_only uses no encoder")
    ours, our_numbers = document_of_lines(strings(source, "source"))
    theirs, their_numbers = document_of_lines(strings(target, "target"))
    entries = [(one_line(word), one_line(other)) for word, other in (dictionary or {}).items()]
    threads = threads or usable_cores()
    loaded = Encoder(encoder, threads) if encoder else None
    (beads,) = align([(ours, theirs)], entries, chosen.length_only, threads, loaded)
    alignment = Alignment((ours, theirs), (our_numbers, their_numbers), beads)
    return list(alignment.pairs(chosen.min_score))
