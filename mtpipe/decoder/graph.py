"""The search graph, which is all that n-best lists and output know of a search.

It is a hypergraph. An arc leads from up to two tails to a later node, and joins their translations
with an option's words. Node 0 has translated nothing, and stands for a tail that is absent. Tails
fill the gaps of a rule. Those that have no gap to fill go before the words, so a phrase is added to
the end of its one tail, and glue is an option with no words between two.

A path is the arcs of one derivation, each after those of its tails.
"""

from typing import NamedTuple

from mtpipe.decoder.records import record
from mtpipe.ragged import Array

# A node's arcs end where the next node's start. The first of them is on its best path.
NODE = record(("score", "f8"), ("first_arc", "i8"))
ARC = record(
    ("gain", "f8"),  # what it adds to the scores of its tails
    ("tail", "i4"),
    ("option", "i4"),
    ("start", "i4"),  # the source span
    ("end", "i4"),
    ("second", "i4"),  # the tail that comes later in the source
)


class Graph(NamedTuple):
    nodes: Array
    arcs: Array
