"""A path of the chart search as trees of rules."""

from typing import NamedTuple

from mtpipe.ragged import Array


class Tree(NamedTuple):
    start: int  # the source span
    end: int
    option: int
    gain: float  # what this rule adds to the scores of its children
    children: list["Tree"]  # in source order
    place: int  # of its arc in the path


def tree_of(path: Array) -> Tree:
    """The whole derivation, with its glue rules."""
    trees: list[Tree] = []
    fields = ["gain", "tail", "option", "start", "end", "second"]
    for place, (gain, tail, option, start, end, second) in enumerate(path[fields].tolist()):
        first = len(trees) - bool(tail) - bool(second)
        trees[first:] = [Tree(start, end, option, gain, trees[first:], place)]
    return trees[0]


def glued(path: Array) -> list[Tree]:
    """The trees that glue strings together. Each gains what its joint adds, so that they add up."""
    whole, trees = tree_of(path), []
    [before], rest = whole.children, whole.gain
    while before.children:
        joint, (before, tree) = before.gain, before.children
        trees.append(tree._replace(gain=tree.gain + joint + rest))
        rest = 0.0
    if trees:
        trees[-1] = trees[-1]._replace(gain=trees[-1].gain + before.gain)
    return trees[::-1]
