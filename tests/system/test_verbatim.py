from mtpipe.system.verbatim import mask, respace, symbol_words, unmask


def test_only_named_items_may_change_places():
    line, masked = mask(b"%s &lt;b&gt; {a} &lt;/b&gt; {b} %d")
    backwards = b" ".join(reversed(line.replace(b"<wall/>", b"").split()))
    assert unmask(backwards, masked) == b"%s {b} &lt;b&gt; {a} &lt;/b&gt; %d"


def test_items_from_the_model_are_dropped():
    line, masked = mask(b"www.a.org")
    assert unmask(b"see www.a.org " + line + b" %s", masked) == b"see www.a.org"


def test_copied_words_are_closed_up():
    source = r"Nimm C++, a|b oder {0}-{1} in C:\tmp."
    assert respace(r"Take C + +, a | b or {0} - {1} - in C: \tmp.", symbol_words(source)) == (
        r"Take C++, a|b or {0}-{1} - in C:\tmp."
    )


def test_groups_and_tags_are_held_in_place():
    line, _ = mask(b"c + + &lt;b&gt; c +", [b"C + +", b"x = 1"])
    expected = b"<zone> c <wall/> + <wall/> + </zone> <wall/> &-tag <wall/> c +"
    assert line.split() == expected.split()
