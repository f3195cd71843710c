"""Two documents as translation units, for mt-import."""

from collections.abc import Iterator

from mtpipe.documents.units import Unit, Variant
from mtpipe.files import TextFile
from mtpipe.sentalign.aligner import align
from mtpipe.sentalign.reading import read_document

SURE = 0.5


def aligned_units(files: list[TextFile], languages: tuple[str, ...]) -> Iterator[Unit]:
    source, target = (read_document(file, language)[0] for file, language in zip(files, languages))
    for bead in align([(source, target)])[0]:
        texts = source.joined(bead.source), target.joined(bead.target)
        flaw = "doubtfully aligned" if all(texts) and bead.confidence < SURE else None
        yield Unit([Variant(None, text) for text in texts], None, flaw)
