"""The explanations that a build saves as it translates its test set, to spare its report a search.

A row has two cells of JSON: a source line, its translation and the format; and what the page takes.
"""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from mtpipe.building.work_folder import TEST
from mtpipe.files import TextFile, join_lines, output
from mtpipe.report.sentences import explanation_json
from mtpipe.report.settings import EXPLAINED

if TYPE_CHECKING:
    from mtpipe.report.explainer import ExplainedLine
    from mtpipe.system.translator import Translator

NAME = f"{TEST}/explanations.tsv"
_FORMAT = 2  # rows of another are passed over, and their lines are searched again


class Explained(NamedTuple):
    translation: str
    explanation: str  # empty if the engine had no part in the line

    @classmethod
    def of(cls, line: "ExplainedLine") -> "Explained":
        return cls(line.translation, explanation_json(line.sentences))


def translate_and_save(translator: "Translator", source: TextFile, path: str) -> Iterator[bytes]:
    """Just what `translator.translate_lines` gives."""
    from mtpipe.report.explainer import explain_first  # reading the file needs no engine

    with output(path) as file:
        for number, line in enumerate(explain_first(translator, source, EXPLAINED)):
            if number < EXPLAINED:
                texts = json.dumps([line.source, line.translation, _FORMAT])
                row = f"{texts}\t{explanation_json(line.sentences)}\n"
                file.write(row.encode(errors="replace"))
            yield join_lines([line.translation])


def read_saved(work: Path, system: Path, source: Sequence[str]) -> list[Explained] | None:
    """None unless all these lines are there, and the system has not changed since."""
    path = work / NAME
    changed = max(part.stat().st_mtime_ns for part in system.rglob("*"))
    if not path.is_file() or path.stat().st_mtime_ns < changed:
        return None
    found = []
    for number, (wanted, row) in enumerate(zip(source, TextFile(path).lines()), 1):
        try:
            texts, explanation = row.split("\t")
            line, translation, *version = json.loads(texts)
        except (ValueError, TypeError):
            raise TextFile(path).error("is damaged; delete it", number) from None
        if line == wanted and version == [_FORMAT]:
            found.append(Explained(translation, explanation))
    return found if len(found) == len(source) else None
