import pytest

from mtpipe.text.segmenter import has_unspaced, segment


@pytest.mark.parametrize(
    "text, words",
    [
        ("COVID-19是病毒。", "COVID-19 是 病毒 。"),
        ("私はテニス部員です", "私 は テニス 部員 です"),
        ("ภาษาไทย ง่าย", "ภาษา ไทย ง่าย"),
        ("ខ្ញុំទៅផ្សារ។", "ខ្ញុំ ទៅ ផ្សារ ។"),
    ],
)
def test_unspaced_scripts_are_cut(text, words):
    assert has_unspaced(text) and segment(text) == words


def test_other_scripts_are_left_alone():
    text = "서울 시청, नमस्ते!  col·legi ạ\u0323 ʼa"
    assert not has_unspaced(text) and segment(text) == text
