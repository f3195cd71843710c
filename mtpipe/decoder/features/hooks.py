"""What a feature may provide. It leaves out the hooks that it has no use for.

`load` makes the feature's state: a named tuple of numbers and arrays, for one thread. It must have
the same Numba type for every model, so a feature that the model lacks is loaded too, with
`config.spare_column` as its column.

The hooks from `score_alone` on are kernels that take that state first and return nothing. Scores in
records are weighted, and `values` are not.
"""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from mtpipe.decoder.config import Config, Kind
from mtpipe.decoder.records import Field
from mtpipe.ragged import Array

Files = Mapping[str, Any]  # what each feature's `path` was opened as, by the feature's name
Kernel = Callable[..., None] | None


class Room(NamedTuple):
    """Hypotheses and the target words of options are numbered below these."""

    hypotheses: int
    words: int


class NewPairs(NamedTuple):
    """The phrase pairs that have just become options, a row each."""

    sources: Array  # the keys of the phrases
    targets: Array
    ranks: Array  # each pair's place among those of its source phrase
    reordering: Array  # as in `tables.table.Pairs`


class Hooks(NamedTuple):
    kinds: Mapping[str, Kind]  # what it is called in moses.ini
    load: Callable[[Config, Files], Any] = lambda config, files: 0
    with_room: Callable[[Any, Room], Any] = lambda state, room: state  # keeps what options stored

    # Its own fields in the search's records.
    option_fields: tuple[Field, ...] = ()
    hypothesis_fields: tuple[Field, ...] = ()

    # In Python, once for many options: add to their `values`. The table limit takes no notice.
    score_pairs: Callable[[Config, Files, NewPairs, Array], None] = lambda *_: None

    # (pair, option, values, floor): set its values, and add their score to `option.estimate`.
    score_alone: Kernel = None
    # (option, values): the option is kept. Set its own fields, `lookahead` and `by_ranking`.
    finish_option: Kernel = None
    # (hypothesis): set the state of the empty hypothesis, whose number is 0.
    begin: Kernel = None
    # (old, options, edge): a span may follow `old`. Add to `edge.score` and `edge.lookahead`.
    score_edge: Kernel = None
    # (candidates, edges, options, last): add to each one's `gain` what the context makes of its
    # option. They come in batches, so that many reads from memory can be under way at once.
    score_candidates: Kernel = None
    # (hypotheses, new, option): a candidate has become a hypothesis. Set its own fields.
    # One of these two hooks must mix into `key` all that a later score can depend on.
    extend: Kernel = None
    # (new, option, number): the hypothesis survived pruning, and now has this number.
    keep: Kernel = None
    # (candidate, option): the chart's counterpart of the last five. The candidate puts hypotheses
    # with the states `tails`, in target order or NONE, at the option's cuts. Add to its `gain`,
    # mix into its `key`, and store its state under the number `state`. `begin` set state 0.
    combine: Kernel = None
    # (phrases, options, option_values, values): `values` holds the sums over a translation's
    # options. Correct those that depend on context.
    add_values: Kernel = None
    # (pieces, options, values): the same, for a feature that reads the words in their order.
    add_text_values: Kernel = None
