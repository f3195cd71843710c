import pytest

from mtpipe.neural.faults import Guard

SOURCE = [f"▁{letter}" for letter in "abcdefghijklmnop"]


def translate(search, source=SOURCE):
    guard = Guard(lambda sources: list(map(search, sources)), list, list, lambda n: 2 * n + 5, 1)
    [parts] = guard.translate([source])
    assert [piece for span, _ in parts for piece in source[span]] == source
    return [piece for _, found in parts for piece in found[0]]


def right(source):
    return [piece.upper() for piece in source]


FAULTS = {
    "dropped": lambda source: right(source)[:3],
    "empty": lambda source: [],
    "loop": lambda source: right(source)[:3] * 4,
    "cut off": lambda source: [str(n) for n in range(2 * len(source) + 5)],
}


@pytest.mark.parametrize("fault", FAULTS.values(), ids=FAULTS)
def test_a_fault_gives_way_to_the_next_in_the_beam_or_to_the_halves(fault):
    assert translate(lambda source: [fault(source), right(source)]) == right(SOURCE)
    assert translate(lambda s: [fault(s) if len(s) > 8 else right(s)]) == right(SOURCE)


@pytest.mark.parametrize("fault", ["loop", "cut off"])
def test_what_always_runs_away_is_copied(fault):
    assert translate(lambda source: [FAULTS[fault](source)]) == SOURCE


def test_a_source_that_repeats_itself_may_be_translated_so():
    source = ["▁no", "▁,"] * 5
    assert translate(lambda own: [right(own)], source) == right(source)
