"""Every feature, and for each hook one kernel that calls it in all of them."""

from collections.abc import Callable
from typing import Any

from mtpipe.decoder.config import Config
from mtpipe.decoder.features import (
    backoff,
    distortion,
    gaps,
    glue,
    inputs,
    junctions,
    language_model,
    lexicon,
    penalties,
    phrase_table,
    reordering,
)
from mtpipe.decoder.features.hooks import Files, Room
from mtpipe.jit import kernel

FEATURES = (
    phrase_table.HOOKS,
    glue.HOOKS,
    inputs.HOOKS,
    penalties.HOOKS,
    backoff.HOOKS,
    lexicon.HOOKS,
    distortion.HOOKS,
    reordering.HOOKS,
    gaps.HOOKS,
    language_model.HOOKS,  # last to score an option: it gives up on one that is left too low
    junctions.HOOKS,
)

KINDS = {name: kind for hooks in FEATURES for name, kind in hooks.kinds.items()}
OPTION_FIELDS = [field for hooks in FEATURES for field in hooks.option_fields]
HYPOTHESIS_FIELDS = [field for hooks in FEATURES for field in hooks.hypothesis_fields]

Features = tuple[Any, ...]  # one thread's state of each


def load(config: Config, files: Files) -> Features:
    return tuple(hooks.load(config, files) for hooks in FEATURES)


def with_room(features: Features, room: Room) -> Features:
    return tuple(hooks.with_room(state, room) for hooks, state in zip(FEATURES, features))


def _for_all(name: str) -> Callable[..., None]:
    """Numba cannot loop over functions, so the calls are chained. All of them are inlined."""
    chain = _nothing
    for place, hooks in enumerate(FEATURES):
        if hook := getattr(hooks, name):
            chain = _then(chain, hook, place)
    return chain


def _then(chain: Any, hook: Any, place: int) -> Callable[..., None]:
    @kernel
    def both(features: Features, *arguments: Any) -> None:
        chain(features, *arguments)
        hook(features[place], *arguments)

    return both


@kernel
def _nothing(features: Features, *arguments: Any) -> None:
    pass


score_alone = _for_all("score_alone")
finish_option = _for_all("finish_option")
begin = _for_all("begin")
score_edge = _for_all("score_edge")
score_candidates = _for_all("score_candidates")
extend = _for_all("extend")
keep = _for_all("keep")
combine = _for_all("combine")
add_values = _for_all("add_values")
add_text_values = _for_all("add_text_values")
