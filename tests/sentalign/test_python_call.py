import pytest

import mtpipe

GERMAN = ["Es regnete.", "Wir blieben zu Hause.", "", "Um 8 Uhr\nkam Anna."]
ENGLISH = ["It rained, so we stayed at home.", "", "Anna came at 8."]


def test_pairs_have_their_text_and_their_places_in_the_lists():
    first, second = mtpipe.align_sentences(GERMAN, iter(ENGLISH), dictionary={"Hause": "home"})
    assert first[:2] == ("Es regnete. Wir blieben zu Hause.", ENGLISH[0])
    assert (first.source_lines, first.target_lines) == ([0, 1], [0])
    assert (second.source, second.source_lines) == ("Um 8 Uhr kam Anna.", [3])
    assert mtpipe.align_sentences([], ENGLISH) == []


def test_wrong_arguments_are_named():
    with pytest.raises(TypeError, match=r"source\[1\] is float"):
        mtpipe.align_sentences(["a", float("nan")], ENGLISH)
    with pytest.raises(TypeError, match="min_scor"):
        mtpipe.align_sentences(GERMAN, ENGLISH, min_scor=0.5)
