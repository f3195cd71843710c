"""The labels of the charts and SmartArt in an Office Open XML file."""

from collections.abc import Iterator
from functools import partial
from itertools import groupby

from mtpipe.documents.office.parts import Text
from mtpipe.documents.segments import Segment, text_of
from mtpipe.documents.xml_files import Element, name

PARTS = "chart", "diagramData", "diagramDrawing"  # SmartArt has its text in both


def drawing_texts(root: Element) -> Iterator[Text]:
    for paragraph in root.iter("{*}p"):
        for kind, runs in groupby(paragraph, name):
            if kind == "r" and (texts := [own for run in runs for own in run.iter("{*}t")]):
                yield _label(texts)
    for value in root.iterfind(".//{*}strCache/{*}pt/{*}v"):  # the names of series and categories
        yield _label([value])


def _label(texts: list[Element]) -> Text:
    return Text(["".join(own.text or "" for own in texts)], partial(_write, texts))


def _write(texts: list[Element], segment: Segment) -> None:
    """A label is short, so all of it gets the formatting of its longest run."""
    longest = max(texts, key=lambda own: len(own.text or ""))
    for own in texts:
        own.text = text_of(segment) if own is longest else ""
