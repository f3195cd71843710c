"""Where the gaps of a hierarchical rule stand among its target words. This adds no score."""

import numpy as np

from mtpipe.decoder.features.hooks import Hooks
from mtpipe.decoder.records import PhrasePair
from mtpipe.formats.rule_reader import FIRST_GAP
from mtpipe.jit import kernel
from mtpipe.ragged import Array

_FIELDS = (
    ("gaps", "u1"),
    # The words before the place of each tail, in target order. All are 0 in a phrase.
    ("cuts", "u1", 2),
    ("swapped", "?"),  # the target has the second gap first
)


@kernel
def _score_alone(
    hierarchical: bool, pair: PhrasePair, option: np.record, values: Array, floor: float
) -> None:
    """A rule's links start with a mark for each gap."""
    option.gaps = option.cuts[0] = option.cuts[1] = option.swapped = 0
    for gap in range(min(2, len(pair.links) // 2) if hierarchical else 0):
        if pair.links[2 * gap] < FIRST_GAP:
            break
        cut = min(max(pair.links[2 * gap + 1], option.cuts[0]), option.words)
        option.gaps, option.cuts[gap], option.cuts[1] = gap + 1, cut, cut
        option.swapped = pair.links[2 * gap] < pair.links[0]


HOOKS = Hooks(
    {}, lambda config, files: config.hierarchical, option_fields=_FIELDS, score_alone=_score_alone
)
