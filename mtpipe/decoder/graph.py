"""The search graph, which is all that n-best lists and output know of a search.

Node 0 has translated nothing. An arc leads from its tail to a later node, and adds one option to
the end of the translation.
"""

from typing import NamedTuple, Protocol

from mtpipe.decoder.records import record
from mtpipe.formats.xml_input import Markup
from mtpipe.ragged import Array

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
    """One thread's search, for one kind of request."""

    def run(self, lists: Array, markup: Markup) -> tuple[Graph, int]:
        """From the option lists of a sentence's spans: the graph, and its last node."""
