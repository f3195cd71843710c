"""How word classes are induced: the settings of mt-classes learn and of builds."""

from typing import NamedTuple

CLASS_COUNTS = range(1, 5001)
PASS_COUNTS = range(1, 1001)


class ClassSettings(NamedTuple):
    classes: int = 200
    passes: int = 20  # at most
