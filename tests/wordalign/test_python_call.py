import pytest

import mtpipe
from mtpipe.wordalign.aligner import Aligner

SOURCES, TARGETS = ["das Haus", "das Buch", "ein Buch"], ["the house", "the book", "a book"]


def test_lists_are_aligned_as_the_class_aligns_them():
    found = mtpipe.align_words(iter(SOURCES), TARGETS)
    assert [alignment.links for alignment in found] == [[(0, 0), (1, 1)]] * 3
    assert found[1] == Aligner.train(zip(SOURCES, TARGETS)).align("das Buch", "the book")
    assert mtpipe.align_words(SOURCES, TARGETS, threshold=1)[0].links == []
    assert mtpipe.align_words([], []) == []


def test_wrong_arguments_are_named():
    with pytest.raises(TypeError, match=r"targets\[2\] is NoneType"):
        mtpipe.align_words(SOURCES, [*TARGETS[:2], None])
    with pytest.raises(TypeError, match=r"pairs\[1\]\[0\] is float"):
        mtpipe.WordAligner.train([("a", "b"), (float("nan"), "c")])
    with pytest.raises(TypeError, match=r"pairs\[0\] is not a source and a target"):
        mtpipe.WordAligner.train(["ab"])
    with pytest.raises(mtpipe.UserError, match="3 sources and 2 targets"):
        mtpipe.align_words(SOURCES, TARGETS[:2])
    with pytest.raises(mtpipe.UserError, match="method must be one of"):
        mtpipe.align_words(SOURCES, TARGETS, method="model4")
