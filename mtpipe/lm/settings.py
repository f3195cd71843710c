"""How a language model is estimated: the settings of mt-lm train, of builds and of Python."""

from typing import NamedTuple

from mtpipe.errors import UserError

ORDERS = range(1, 256)
FORMATS = ("arpa", "probing", "compact")
SELECTION_ORDER = 2


class LmSettings(NamedTuple):
    order: int = 5
    # For each order, the highest count at which n-grams are dropped. The last one repeats.
    prune: tuple[int, ...] = (0,)

    def thresholds(self) -> list[int]:
        """`prune` in full, once it is sure that the settings make a model."""
        if self.order not in ORDERS:
            raise UserError(f"the order must be from {ORDERS[0]} to {ORDERS[-1]}")
        prune = list(self.prune) or [0]
        if len(prune) > self.order or prune != sorted(prune) or prune[0] < 0:
            rule = "counts, which must not decrease, as in 0 0 1"
            raise UserError(f"--prune takes up to {self.order} {rule}")
        return prune + prune[-1:] * (self.order - len(prune))
