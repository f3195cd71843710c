"""What the chart search takes from moses.ini and the flags, and what it refuses."""

from dataclasses import replace

from mtpipe.decoder.config import CHART_SEARCHES, GLUE, REORDERING, TABLE, Config
from mtpipe.decoder.model import Model
from mtpipe.decoder.settings import Settings
from mtpipe.errors import UserError

SPAN_LIMIT = 20  # unless [max-chart-span] gives one
_NO_LIMIT = 1 << 30
_FOR_PHRASES = ("report_segmentation", "include_segmentation_in_n_best")


def span_limit(config: Config, settings: Settings) -> int:
    """[max-chart-span] has a line for each table. The largest counts, and glue has no limit."""
    limits = settings.max_chart_span[: len(config.of_kind(TABLE))] or [SPAN_LIMIT]
    return max(limit or _NO_LIMIT for limit in limits)


def within_span_limit(config: Config, settings: Settings) -> Settings:
    """The limit holds for rules without gaps too."""
    limit = span_limit(config, settings) if config.hierarchical else _NO_LIMIT
    return replace(settings, max_phrase_length=min(settings.max_phrase_length, limit))


def check_search(model: Model, config: Config, settings: Settings) -> None:
    """The model, its features and the flags must all be for the same search."""
    algorithm = settings.search_algorithm
    if algorithm and (algorithm in CHART_SEARCHES) != config.hierarchical:
        kind = "hierarchical rules" if config.hierarchical else "phrases"
        raise UserError(f"-search-algorithm {algorithm} is not for a model of {kind}; remove it")
    if not config.hierarchical:
        return
    for feature in config.features:
        if feature.kind in (REORDERING, "Distortion"):
            message = f"{feature.kind} is not supported with hierarchical rules; remove it"
            raise config.ini.error(message, feature.line)
    [glue] = config.of_kind(GLUE)
    if any(len(scores) != len(config.columns[glue.name]) for scores in model[glue.name]):
        message = f"the rules of {glue.name} have another number of scores; fix num-features"
        raise config.ini.error(message, glue.line)
    for name in _FOR_PHRASES:
        if getattr(settings, name):
            flag = name.replace("_", "-")
            raise UserError(f"-{flag} is not supported with hierarchical rules; remove it")
