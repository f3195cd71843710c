from mtpipe.files import TextFile
from mtpipe.text.habits import learn_habits
from mtpipe.text.tokenizer import Tokenizer
from mtpipe.text.typography import Typography


def learned(folder, language, text):
    (folder / "text").write_text((text + "\n") * 3, "utf-8")
    return Typography(language, learn_habits(TextFile(folder / "text"), Tokenizer(language).tokens))


def test_gaps_quotes_and_apostrophes_are_the_corpus_s(tmp_path):
    french = learned(tmp_path, "fr", "C’est «\u202foui\u202f» : non\u202f!")
    assert [french.gap("a", mark) for mark in "!,"] == ["\u202f", ""]
    assert french.quotes('"', inner=False) == ("«\u202f", "\u202f»") and french.marks == {"'": "’"}
    assert learned(tmp_path, "fr", "Oui! Non!").gap("oui", "!") == ""
    assert learned(tmp_path, "de", "Ein »Wort« hier").quotes("“", inner=False) == ("»", "«")


def test_spaces_beside_an_unspaced_script(tmp_path):
    assert learned(tmp_path, "zh", "病毒 SARS 是病毒。").gap("肺炎", "MERS") == " "
    assert learned(tmp_path, "zh", "病毒SARS是病毒。").gap("肺炎", "MERS") == ""
    thai = learned(tmp_path, "th", "ภาษาไทยง่าย และภาษาไทย")
    assert (thai.gap("ไทย", "และ"), thai.gap("ไทย", "ภาษา")) == (" ", "")


def test_a_tokenised_corpus_teaches_nothing(tmp_path):
    assert learned(tmp_path, "en", "yes , it is .").gap("is", ".") == ""
    assert learned(tmp_path, "ja", "私 は 学生 です 。").gap("私", "は") == ""
