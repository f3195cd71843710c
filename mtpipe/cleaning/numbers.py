"""Whether two sentences give different numbers, however each language writes them."""

import re
import unicodedata
from collections import Counter

import numpy as np

from mtpipe.cleaning.words import DIGITS, Words, sums
from mtpipe.ragged import Array

# With spaces between the words. Groups may be thousands, decimals, or parts of a date or a time.
_NUMBER = re.compile(r"\d+(?: (?:[.,:'’٫٬] |(?=\d{3}\b))\d+)*")

Number = tuple[str, ...]  # its groups, in ASCII digits


def differing_numbers(words: Words) -> Array:
    """How many numbers each side has that the other lacks: the lesser count.

    A number on one side alone is no fault, since the other may spell it out.
    """
    checksums = (words.types.kind == DIGITS) * (1 + words.types.key % 2**32)
    source, target = (sums(side, checksums[side.values]) for side in words.batch)
    rows, counts = np.flatnonzero((source != target) & (source * target > 0)), np.zeros(words.pairs)
    for row, *lines in zip(rows, *(text.decode().split("\n") for text in words.lines(rows))):
        one, other = map(_numbers, lines)
        one, other = one - other, other - one
        counts[row] = min(_missing(one, other), _missing(other, one))
    return counts


def _numbers(line: str) -> Counter[Number]:
    return Counter(
        tuple("".join(str(unicodedata.decimal(digit)) for digit in group) for group in groups)
        for groups in map(re.compile(r"\d+").findall, _NUMBER.findall(line))
    )


def _missing(numbers: Counter[Number], others: Counter[Number]) -> int:
    """A number may be matched as a whole, or group by group."""
    # Zeros do not count at the end of a whole: `1.5 million` is `150万` and `1,500,000`.
    wholes = {"".join(groups).strip("0") for groups in others}
    parts = {
        form.lstrip("0") for groups in others for part in (*groups, "") for form in _forms(part)
    }
    return sum(
        "".join(groups).strip("0") not in wholes
        and any(group.lstrip("0") not in parts for group in groups)
        for groups in numbers
    )


def _forms(digits: str) -> list[str]:
    if len(digits) in (1, 2) and int(digits) <= 24:  # an hour, on the other clock
        return [digits, str((int(digits) + 12) % 24)]
    if len(digits) == 4 and digits[:2] in ("18", "19", "20"):  # a year or decade, for short
        return [digits, digits[2:]]
    return [digits]
