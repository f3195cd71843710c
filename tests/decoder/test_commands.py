import gzip
import math
import random
import shutil
import subprocess

import pytest

from mtpipe.decoder.decoder import Decoder
from mtpipe.decoder.translations import Wanted
from mtpipe.errors import UserError
from mtpipe.formats import arrays
from mtpipe.vocabulary import as_array
from tests.decoder.toy import arpa, random_sentence, random_toy
from tests.support import ENVIRONMENT, answer_while_open, command_line, failure, run

TABLE = """\
das ||| the ||| 0.6 ||| 0-0
das ||| that ||| 0.4 ||| 0-0
das haus ||| the building ||| 0.1 ||| 0-0 1-1 ||| 1 1 1 ||| |||
haus ||| house ||| 0.9 ||| 0-0
alte haus ||| house of old ||| 0.9 ||| 0-2 1-0
alte ||| old ||| 0.1 ||| 0-0
@num@ ||| no. @num@ ||| 1 ||| 0-1
"""
INI = """\
[feature]
UnknownWordPenalty
WordPenalty
Distortion
PhraseDictionaryMemory name=TM num-features=1 path=table.gz
KENLM name=LM path=lm.arpa

[weight]
WordPenalty0= 0
Distortion0= 0.1
TM= 1
LM= 0.01
"""


@pytest.fixture
def ini(tmp_path):
    words = ["<unk>", "<s>", "</s>", "the", "house", "that"]
    ngrams = {(word,): (-1, 0) for word in words} | {("that", "house"): (-0.1, 0)}
    (tmp_path / "lm.arpa").write_text(arpa(ngrams))
    (tmp_path / "table.gz").write_bytes(gzip.compress(TABLE.encode()))
    (tmp_path / "moses.ini").write_text(INI)
    return tmp_path / "moses.ini"


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def translate(ini, line, **settings):
    return Decoder.load(ini, **settings).translate(f"{line}\n".encode()).decode()[:-1]


@pytest.mark.parametrize(
    "flags, expected",
    [
        ([], "the house of old xy 7"),
        (["-t"], "the |0-0| house of old |1-2| xy |3-3| 7 |4-4|"),
        (["-print-alignment-info"], "the house of old xy 7 ||| 0-0 1-3 2-1 3-4 4-5"),
        (["-du"], "the house of old 7"),
        (["-mu", "-unknown-word-suffix", "!"], "the house of old UNKxy! UNK7!"),
        (["-max-phrase-length", "1", "--threads=2", "-dl", "-1"], "the old house xy 7"),
        (["-weight-overwrite", "TM= -1", "-dl", "0", "-v", "0"], "that old house xy 7"),
        (["-weight-overwrite", "TM= x", "-inputtype", "0", "-s", "0"], "the house of old xy 7"),
        (["-search-algorithm", "1", "-cbp", "400", "-s", "400"], "the house of old xy 7"),
    ],
)
def test_flags(ini, flags, expected):
    result = run("mt-decode", "-f", ini, *flags, stdin="das alte haus xy 7\n")
    assert result.stdout == expected + "\n"


def test_n_best_ids_stay_in_step_with_empty_lines(ini, tmp_path):
    columns = ["-include-segmentation-in-n-best", "-print-alignment-info-in-n-best"]
    files = ["-n-best-list", tmp_path / "n", 2, "-alignment-output-file", tmp_path / "links"]
    result = run("mt-decode", "-f", ini, *files, *columns, stdin="\ufeffdas\r\n\r\n  \nalte\thaus")
    assert result.stdout == "the\n\n\nhouse of old\n"
    assert (tmp_path / "links").read_text() == "0-0\n\n\n0-2 1-0\n"
    lines = (tmp_path / "n").read_text().splitlines()
    assert [line[0] for line in lines] == list("001233")
    assert lines[4] == (
        "3 ||| house of old  ||| Distortion0= 0 LM= -9.21034 WordPenalty0= -3 TM= -0.105361"
        " ||| -0.197464 ||| 0-1=0-2 ||| 0-2 1-0"
    )


def test_text_like_the_format_is_text(ini, tmp_path):
    line = "| a|b ||| [x] <b> &amp; <s> <unk> NULL a\u2028b\x85\n"
    assert run("mt-decode", "-f", ini, "-n-best-list", tmp_path / "n", 1, stdin=line).stdout == line
    assert (tmp_path / "n").read_text().count("|||") == 3


@pytest.mark.parametrize(
    "mode, line, expected",
    [
        ("pass-through", "<b> das </b>", "<b> the </b>"),
        ("ignore", '<x translation="a">das</x> haus', "the house"),
        ("exclusive", 'das <x translation="hut||home" prob="1e-9||1e-8">haus</x>', "the home"),
        ("exclusive", '<x translation="&apos;t is">das alte</x> haus', "&apos;t is house"),
        ("exclusive", '<x translation="it" span="0-1"/> das alte haus', "it house"),
        ("inclusive", 'das <x translation="home" prob="0.5">haus</x>', "the house"),
        ("exclusive", r'<x translation="say \"hi\"">das</x>', r"say \"hi\""),
        ("exclusive", r'<x translation="\">das</x> <x translation="a">b</x>', "\\ a"),
        ("inclusive", 'das <x translation="home">haus</x>', "the home"),
        ("constraint", 'das <x translation="building" prob="0.01">haus</x>', "the building"),
        ("constraint", 'das <x translation="home" prob="0.01">haus</x>', "the home"),
        ("exclusive", 'haus <ne translation="@num@" entity="12">@num@</ne>', "house no. 12"),
    ],
)
def test_xml_input(ini, mode, line, expected):
    assert translate(ini, line, xml_input=mode, placeholder_factor=1) == expected


def test_given_translation_has_the_reordering_scores_of_its_pair(tmp_path):
    toy = random_toy(1, 0)
    toy.reordering[("z", "z"), ("u", "v")] = [0.25] * 6
    decoder = Decoder.load(toy.write(tmp_path), xml_input="exclusive")
    [found] = decoder.translations(b'<x translation="u v">z z</x>\n', Wanted())
    assert found.values[0, 0] == pytest.approx(math.log(0.25))


def test_ini_as_people_save_it(ini):
    ini.write_bytes(b"\xef\xbb\xbf# f\xfcr Tests\r\n" + INI.replace("\n", " \r\n").encode())
    assert translate(ini, "das haus") == "the house"
    ini.write_bytes(INI.replace("\n", "\r").encode() + b"[unknown-word-prefix]\r\xbf\r")
    assert Decoder.load(ini, mark_unknown=True).translate(b"das x\n") == b"the \xbfx\n"


def test_monotone_at_punctuation(ini):
    edit(ini, "Distortion0= 0.1", "Distortion0= -1")
    assert translate(ini, "a b , c d").index("d") < translate(ini, "a b , c d").index("b")
    before, after = translate(ini, "a b , c d", monotone_at_punctuation=True).split(",")
    assert (sorted(before.split()), sorted(after.split())) == (["a", "b"], ["c", "d"])


def test_minimum_bayes_risk_prefers_the_consensus(ini, tmp_path):
    rows = [("p q r s", 0.3), ("a b c d", 0.25), ("a b c d e", 0.22), ("f a b c d", 0.22)]
    table = "".join(f"x ||| {target} ||| {probability}\n" for target, probability in rows)
    (tmp_path / "table.gz").write_bytes(gzip.compress(table.encode()))
    assert translate(ini, "x") == "p q r s"
    assert translate(ini, "x", minimum_bayes_risk=True) == "a b c d"


def test_table_limit_ranks_by_the_weighted_score(ini):
    edit(ini, "path=table.gz", "path=table.gz table-limit=1")
    assert translate(ini, "das") == "the"
    assert translate(ini, "das", weight_overwrite="TM= -1") == "that"


def test_several_tables_and_language_models(ini, tmp_path):
    (tmp_path / "more").write_text("hund ||| dog ||| 0.5 0.25\ndas ||| this ||| 0.1 0.1\n")
    more = "PhraseDictionaryMemory name=More num-features=2 path=more"
    second = "KENLM name=LM2 path=lm.arpa oov-feature=1"
    edit(
        ini, "[weight]", f"{more}\n{second}\n[mapping]\n0 T 0\n1 T 1\n[weight]\nMore= 1 1\nLM2= 1 0"
    )
    run("mt-compile", ini, tmp_path / "compiled")
    flags = ["-f", tmp_path / "compiled" / "moses.ini", "-n-best-list", "-", 1]
    _, text, values, _ = run("mt-decode", *flags, stdin="das haus hund\n").stdout.split("|||")
    assert text.split() == ["that", "house", "dog"]
    lm, table = f"{-3.1 * math.log(10):g}", f"{math.log(0.4 * 0.9):g}"
    assert values == (
        f" Distortion0= 0 LM= {lm} LM2= {lm} 1 WordPenalty0= -3 TM= {table}"
        " More= -0.693147 -1.38629 "
    )


def test_language_model_over_a_factor(ini, tmp_path):
    table = (
        "das ||| the|D ||| 0.6\ndas ||| a|b|P ||| 0.2\ndas ||| a|b|X ||| 0.2\nist ||| is|V ||| 1\n"
    )
    (tmp_path / "table.gz").write_bytes(gzip.compress(table.encode()))
    tags = {(tag,): (-3, 0) for tag in ["<unk>", "<s>", "</s>", *"DPV"]} | {("P", "V"): (-0.1, 0)}
    (tmp_path / "tags.arpa").write_text(arpa(tags))
    edit(ini, "path=table.gz", "path=table.gz output-factor=0,1")
    edit(ini, "[weight]", "KENLM name=Tags factor=1 path=tags.arpa\n[weight]\nTags= 1")
    decoder = Decoder.load(ini, distortion_limit=0)
    [found] = decoder.translations(b"das ist x|y\n", Wanted(5))
    assert found.texts == [b"a|b is x|y", b"the is x|y"]
    lms = found.values[:, decoder.config.columns_of("KENLM")] / math.log(10)
    assert lms.ravel() == pytest.approx([-4, -9.1, -4, -12], abs=1e-4)


@pytest.mark.parametrize(
    "word, expected",
    [
        ("alten", "old"),
        ("alteshaus", "old house"),
        ("althaus", "althaus"),
        ("alte-hauses", "old house"),
        ("haushaushaus", "house house house"),
        ("hausxyzzy", "hausxyzzy"),
        ("haus2", "haus2"),
        ("Alten", "Alten"),
    ],
)
def test_backing_off_from_unknown_words(ini, tmp_path, word, expected):
    (tmp_path / "words").write_text("      9 alte\n      7 haus\n      1 alt\n      2 \n")
    table = f"{TABLE}alt ||| old ||| 1\n"
    (tmp_path / "table.gz").write_bytes(gzip.compress(table.encode()))
    edit(ini, "[weight]", "UnknownWordBackoff name=B path=words\n[weight]\nB= 5 5 -0.5 0")
    assert translate(ini, word) == expected
    assert translate(ini, word, weight_overwrite="B= -5 -5 0 0") == word


def test_show_weights(ini):
    lines = run("mt-decode", "-f", ini, "-show-weights").stdout.splitlines()
    assert lines[:3] == ["Distortion0= 0.1", "LM= 0.01", "UnknownWordPenalty0 UNTUNEABLE"]


def test_same_bytes_at_any_thread_count_and_after_compiling(tmp_path):
    ini = random_toy(3, 4).write(tmp_path)
    text = "".join(" ".join(random_sentence(n, n % 20)) + "\n" for n in range(900))
    run("mt-compile", ini, tmp_path / "compiled")
    shutil.move(tmp_path / "compiled", tmp_path / "móved model")
    [_] = {
        run("mt-decode", "-f", path, "-threads", n, "-n-best-list", "-", 3, stdin=text).stdout
        for path, n in [(ini, 1), (ini, 2), (tmp_path / "móved model" / "moses.ini", 8)]
    }


def test_compiled_sibling_is_used_only_while_it_matches(ini, tmp_path):
    run("mt-compile", ini, tmp_path / "compiled")
    found, settings = arrays.load(tmp_path / "compiled" / "phrase-table.bin", "phrase-table", 1)
    found["entries"] = as_array(found["entries"].tobytes().replace(b"that ", b"THAT "))
    arrays.save(tmp_path / "table.bin", "phrase-table", 1, found, settings)
    assert translate(ini, "das", weight_overwrite="TM= -1") == "THAT"
    (tmp_path / "table.gz").write_bytes(gzip.compress(TABLE.replace("that", "this").encode()))
    assert translate(ini, "das", weight_overwrite="TM= -1") == "this"


def test_pipes(ini):
    assert answer_while_open("mt-decode", "-f", ini, "-threads", 2, line="das\n") == "the\n"
    script = 'yes das | "$@" | head -1'
    shell = ["sh", "-c", script, "sh", *command_line("mt-decode", "-f", ini)]
    result = subprocess.run(shell, capture_output=True, env=ENVIRONMENT)
    assert (result.stdout, result.stderr) == (b"the\n", b"")


@pytest.mark.parametrize(
    "flags, stdin, message",
    [
        (["-lmbr"], "", "-lmbr is not supported"),
        (["-search-algorithm", "3"], "", "3 is not for a model of phrases"),
        (["-n-best-list", "x"], "", "takes FILE N [distinct]"),
        (["-weight-overwrite", "Nothing= 1"], "", "Nothing has weights but is not a feature"),
        ([], b"das\nh\xe4user\n", "<stdin>:2: not valid utf-8"),
        ([], "das\n" + "a " * 100_001, "<stdin>:2: a line has over 100,000 words"),
        (["-xml-input", "exclusive"], "das\n<zone> das\n", "<stdin>:2: <zone> is never closed"),
    ],
    ids=range(7),
)
def test_bad_calls_leave_no_file(ini, tmp_path, flags, stdin, message):
    links = ["-alignment-output-file", tmp_path / "links"]
    assert message in failure("mt-decode", "-f", ini, *links, *flags, stdin=stdin)
    assert not list(tmp_path.glob("*links"))


@pytest.mark.parametrize(
    "old, new, message",
    [
        ("TM= 1", "TM= 1 2", "TM needs 1 weights, not 2"),
        ("[weight]", "[input-file]\na\0\n[weight]", "NUL byte"),
        ("TM= 1", "", "moses.ini:5: TM has no weights"),
        ("TM= 1", "TM= nan", "moses.ini:11: bad weight nan"),
        ("Distortion\n", "OpSequenceModel\n", "not supported: OpSequenceModel"),
        ("PhraseDictionaryMemory", "PhraseDictionaryCompact", "Compact; name the text table"),
        ("path=table.gz", "path=gone", "moses.ini:5: gone is neither"),
        ("path=table.gz", "path=table.gz input-factor=1", "input-factor=1"),
        ("[weight]", "[mapping]\n0 T 0\n0 G 0\n[weight]", "mapping"),
        ("[weight]", "[inputtype]\n4\n[weight]", "moses.ini:9: .inputtype. takes 0"),
        ("path=table.gz", "path=table.gz output-factor=0,1", "output-factor names 2, but"),
        ("path=table.gz", "path=table.gz path=other", "a setting twice"),
        ("name=LM", "name=LM tuneable=maybe", "tuneable must be true or false"),
    ],
)
def test_bad_ini(ini, old, new, message):
    edit(ini, old, new)
    with pytest.raises(UserError, match=message):
        Decoder.load(ini)


@pytest.mark.parametrize(
    "line", ["a ||| b", "a ||| b ||| 1 1", "a ||| b ||| -1", "a ||| b ||| 1 ||| 0-1", "a|||b|||1"]
)
def test_bad_table_names_its_line_and_compiles_nothing(ini, tmp_path, line):
    (tmp_path / "table.gz").write_bytes(gzip.compress(f"{TABLE}\n{line}\n".encode()))
    assert "table.gz:9: " in failure("mt-compile", ini, tmp_path / "compiled")
    assert not list((tmp_path / "compiled").iterdir())


def test_damaged_binary_never_crashes(ini, tmp_path):
    run("mt-compile", ini, tmp_path / "compiled")
    ini, binary = tmp_path / "compiled" / "moses.ini", tmp_path / "compiled" / "phrase-table.bin"
    whole, rng, refused = binary.read_bytes(), random.Random(1), 0
    binary.write_bytes(whole[:-1])
    assert "phrase-table.bin: truncated" in failure("mt-decode", "-f", ini)
    for _ in range(300):
        data = bytearray(whole)
        for _ in range(3):
            data[rng.randrange(len(data))] = rng.choice([0, 1, 10, 32, 0x7F, 0xFF])
        binary.unlink()
        binary.write_bytes(data)
        try:
            decoder = Decoder.load(ini, threads=1, report_segmentation=True)
            assert decoder.translate(b"das alte haus\n").count(b"\n") == 1
        except UserError:
            refused += 1
    assert refused > 50
