"""Teaching a system corpora, which are named as for TRAIN."""

import os
import shlex
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from mtpipe.building.corpora import MEMORY, TEXT, find_corpora
from mtpipe.documents.importing import Importer
from mtpipe.documents.settings import ImportSettings
from mtpipe.errors import UserError
from mtpipe.files import StrPath, TextFile
from mtpipe.parallel import usable_cores
from mtpipe.progress import log
from mtpipe.system.learning.lessons import fault_of
from mtpipe.system.memory.reading import read_pairs
from mtpipe.system.translator import Translator

if TYPE_CHECKING:
    from mtpipe.sentalign.sentences import Document

Pair = tuple[str, str]


def learn(
    system: StrPath, *corpora: StrPath, encoding: str = "utf-8", allow_tokenizer: bool = False
) -> int:
    """Do what `mt-learn SYSTEM CORPUS...` does, and return how many pairs were taught."""
    translator = Translator(Path(system), allow_tokenizer=allow_tokenizer)
    translator.check_can_learn()
    names = [os.fspath(corpus) for corpus in corpora]
    return translator.learn(read_corpora(names, translator.languages, encoding, usable_cores()))


def read_corpora(names: Sequence[str], languages: Pair, encoding: str, threads: int) -> list[Pair]:
    """`-` is a table on stdin. Pairs that cannot be taught are left out, with a warning."""
    named = [name for name in names if name != "-"]
    value = named[0] if len(named) == 1 else shlex.join(named)
    pairs: list[Pair] = []
    for kind, paths in list(find_corpora("CORPUS", value, list(languages))):
        files = [TextFile(path, encoding) for path in paths]
        if kind == TEXT:
            importer = Importer(languages, ImportSettings("text", memory=True))
            pairs += [(source, target) for source, target in importer.rows(files)]
            log.info("%s: %s", files[0], importer.summary())
        elif kind == MEMORY:
            pairs += read_pairs(files, languages)
        else:
            pairs += _document_pairs(paths, languages, encoding, threads)
    if "-" in names:
        pairs += read_pairs([TextFile("-", encoding)], languages)
    faults = [fault_of(source) or fault_of(target) for source, target in pairs]
    if bad := list(filter(None, faults)):
        log.warning("left out %d pairs; the first %s", len(bad), bad[0])
    return [pair for pair, fault in zip(pairs, faults) if not fault]


def _document_pairs(
    folders: list[str], languages: Pair, encoding: str, threads: int
) -> Iterator[Pair]:
    from mtpipe.sentalign.aligner import align
    from mtpipe.sentalign.pairing import pair_documents
    from mtpipe.sentalign.reading import read_document, read_folder
    from mtpipe.sentalign.units import SURE

    sources, targets = (read_folder(folder, encoding) for folder in folders)
    paths = list(sources), list(targets)

    def document(side: int, number: int) -> "Document":
        return read_document(TextFile(paths[side][number], encoding), languages[side])[0]

    matches = pair_documents(list(sources.values()), list(targets.values()))
    if not matches:
        raise UserError(f"no document here translates one in {folders[1]}", folders[0])
    documents = [(document(0, match.source), document(1, match.target)) for match in matches]
    for (source, target), beads in zip(documents, align(documents, threads=threads)):
        for bead in beads:
            if bead.source and bead.target and bead.confidence >= SURE:
                yield source.joined(bead.source), target.joined(bead.target)
