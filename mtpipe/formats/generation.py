"""Moses's generation tables: lines of a word's known factors, its new ones, and probabilities."""

from collections.abc import Iterator, Sequence

from mtpipe.files import TextFile


def as_phrase_table(file: TextFile, factors: Sequence[int], score_count: int) -> Iterator[bytes]:
    """Its lines as those of a phrase table. `factors` says how many each of the two tokens has.

    As in Moses, spare scores are ignored, and so are all but the last line for a pair.
    """
    pairs: dict[bytes, bytes] = {}
    for block in file.blocks():
        for number, line in enumerate(block.data.split(b"\n"), block.first_line):
            if fields := line.split():
                if fault := _fault(fields, factors, score_count):
                    raise file.error(fault, number)
                scores = (b"%.9g" % float(score) for score in fields[2 : 2 + score_count])
                pairs[b" ||| ".join(fields[:2])] = b" ".join(scores)
    return (b"%s ||| %s\n" % pair for pair in pairs.items())


def _fault(fields: list[bytes], factors: Sequence[int], score_count: int) -> str | None:
    scores = fields[2 : 2 + score_count]
    if len(fields) < 2 + score_count or b"|||" in fields or not all(map(_is_score, scores)):
        return f"expected two tokens and {score_count} probabilities; check num-features"
    if any(token.count(b"|") < count - 1 for token, count in zip(fields, factors)):
        return "a token has too few factors; check input-factor and output-factor in moses.ini"
    return None


def _is_score(text: bytes) -> bool:
    try:
        return 0 <= float(text) < 1e38
    except ValueError:
        return False
