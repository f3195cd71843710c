"""Translating a document in memory, word for word."""

import tempfile
from functools import cache
from pathlib import Path

from mtpipe.documents.registry import open_document
from mtpipe.documents.settings import FillSettings
from mtpipe.files import TextFile
from mtpipe.system.batch import requests_of
from tests.system.toy import WordForWord, translator, write_system


@cache
def _toy():
    folder = tempfile.TemporaryDirectory()  # which lasts as long as it is cached
    return translator(write_system(Path(folder.name) / "system")), folder


def opened(format, data, languages=("de", "en")):
    saved = data if isinstance(data, bytes) else data.encode()
    return open_document(TextFile("f"), saved, format, languages, FillSettings())


def translated(format, data, engine=None, languages=("de", "en")):
    made, document = _toy()[0], opened(format, data, languages)
    made.engine = engine or WordForWord()
    results = made.results(requests_of(document, format, FillSettings()))
    output = document.render([result.segment for result in results])
    return output if isinstance(data, bytes) else output.decode()


def copying():
    return WordForWord(words={})
