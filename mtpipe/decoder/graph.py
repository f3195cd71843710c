"""The search graph, which is all that n-best lists and output know of a search.

Node 0 has translated nothing. An arc leads from its tail to a later node, and adds one option to
the end of the translation.
"""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

from mtpipe.decoder.records import record
from mtpipe.formats.xml_input import Markup
from mtpipe.ragged import Array, Ragged

# A node's arcs end where the next node's start. The first of them is on its best path.
NODE = record(("score", "f8"), ("first_arc", "i8"))
ARC = record(
    ("gain", "f8"),  # what it adds to the score
    ("tail", "i4"),
    ("option", "i4"),
    ("start", "i4"),  # the source span
    ("end", "i4"),
)


class Graph(NamedTuple):
    nodes: Array
    arcs: Array


class Search(Protocol):
    """For one caller and one kind of request. It is given the option lists of lines' spans."""

    def best_paths(self, lines: Ragged, markup: Sequence[Markup]) -> Ragged:
        """The arcs of each line's best translation, in order."""

    def graph(self, lists: Array, markup: Markup) -> tuple[Graph, int]:
        """One line's graph, which holds until the next call, and its last node."""
