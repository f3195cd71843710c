"""The phrase search's graph as Moses's -output-search-graph writes it.

Each arc of ours is a hypothesis of Moses's. A node's first arc takes the node's number, and the
others are recombined with it. Only those that lead to a whole translation are written.
"""

from collections.abc import Iterable, Iterator

from mtpipe.decoder.graph import Graph
from mtpipe.decoder.option_cache import OptionCache
from mtpipe.decoder.records import NONE

_Arc = tuple[int, int, float, int, int, int]  # its hypothesis, tail, gain, start, end and option
_LINE = b"%d hyp=%d stack=%d back=%d score=%g transition=%g%s forward=%d fscore=%g covered=%d-%d"


def graph_text(cache: OptionCache, graphs: Iterable[tuple[Graph, int]], first: int) -> bytes:
    """For graphs with their last nodes, numbered from `first`."""
    numbered = enumerate(graphs, first)
    return b"".join(line for number, found in numbered for line in _lines(cache, *found, number))


def _lines(cache: OptionCache, graph: Graph, last: int, sentence: int) -> Iterator[bytes]:
    if last == NONE:
        return
    yield b"%d hyp=0 stack=0\n" % sentence
    scores, (arcs, forward) = graph.nodes["score"][: last + 1].tolist(), _connected(graph, last)
    stacks = {0: 0}
    for node in sorted(arcs):
        rest, following = forward[node]
        for number, tail, gain, start, end, option in arcs[node]:
            stacks[node] = stacks[tail] + end - start
            merged = b"" if number == node else b" recombined=%d" % node
            head = sentence, number, stacks[node], tail, scores[tail] + gain, gain, merged
            words = b" ".join(cache.words(option))
            yield _LINE % (*head, following, rest, start, end - 1) + b" out=%s\n" % words


def _connected(
    graph: Graph, last: int
) -> tuple[dict[int, list[_Arc]], dict[int, tuple[float, int]]]:
    """For each node that leads to the last: its arcs; the best score from there, and by what."""
    firsts = graph.nodes["first_arc"][: last + 2].tolist()
    fields = ["tail", "gain", "start", "end", "option"]
    rows: list[tuple[int, float, int, int, int]] = graph.arcs[: firsts[-1]][fields].tolist()
    arcs, forward = dict[int, list[_Arc]](), {last: (0.0, NONE)}
    for node in range(last, 0, -1):
        if node in forward:
            first, end = firsts[node : node + 2]
            arcs[node] = [(node if n == first else last + n, *rows[n]) for n in range(first, end)]
            for number, tail, gain, *_ in arcs[node]:
                if tail not in forward or gain + forward[node][0] > forward[tail][0]:
                    forward[tail] = gain + forward[node][0], number
    return arcs, forward
