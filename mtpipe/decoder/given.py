"""Options for the translations that markup gives, and what becomes of the tables' own."""

import math

import numpy as np

from mtpipe.decoder.config import TABLE, Config
from mtpipe.decoder.option_cache import OptionCache, Proposals
from mtpipe.decoder.records import NONE
from mtpipe.formats.table_reader import LOG_FLOOR
from mtpipe.formats.xml_input import Given, Markup
from mtpipe.ragged import Array, Ragged


def add_given(cache: OptionCache, config: Config, lines: Ragged, markup: list[Markup]) -> None:
    """Change the option lists of the lines' spans, which must be wide enough for them all."""
    spans: dict[tuple[int, int, int], list[Given]] = {}
    for line, own in enumerate(markup):
        for item in own.translations:
            spans.setdefault((line, item.start, item.end), []).append(item)
    for (line, start, end), items in spans.items():
        if markup[line].mode != "inclusive":
            wanted = [item.words for item in items if markup[line].mode == "constraint"]
            _restrict(cache, lines.row(line), start, end, wanted)
    proposals = _proposals(cache, config, [item for items in spans.values() for item in items])
    given = iter(cache.propose(proposals).tolist())
    places = [(lines.starts[line] + start, end - start - 1) for line, start, end in spans]
    options = [
        cache.options_of(lines.values[place]) + [next(given) for _ in items]
        for place, items in zip(places, spans.values())
    ]
    joined = [option for own in options for option in own]
    lines.values[tuple(zip(*places))] = cache.add_lists(joined, list(map(len, options)))


def _proposals(cache: OptionCache, config: Config, items: list[Given]) -> Proposals:
    """As in Moses, the first table's scores share the probability equally."""
    values, columns = cache.blank_values(len(items)), config.columns[config.of_kind(TABLE)[0].name]
    logs = [[math.log(max(item.probability, math.exp(LOG_FLOOR)))] for item in items]
    values[:, columns] = np.array(logs) / len(columns)
    sources = [b" ".join(item.source) for item in items]
    targets = [cache.tokens(item.words) for item in items]
    return Proposals(sources, targets, values, np.empty((len(items), 0), np.float32))


def _restrict(
    cache: OptionCache, lists: Array, first: int, last: int, wanted: list[list[bytes]]
) -> None:
    """Remove the options that overlap a marked span, unless they cover it with wanted words."""
    for start in range(max(0, first - cache.longest + 1), last):
        covering = {
            end: [
                n for n in cache.options_of(lists[start, end - start - 1]) if _has(cache, n, wanted)
            ]
            for end in range(last, start + cache.longest + 1)
            if wanted and start <= first
        }
        lists[start, max(0, first - start) :] = NONE
        for end, kept in covering.items():
            [lists[start, end - start - 1]] = cache.add_lists(kept, [len(kept)])


def _has(cache: OptionCache, option: int, wanted: list[list[bytes]]) -> bool:
    text = b" %s " % b" ".join(cache.target(option).words)
    return any(b" %s " % b" ".join(words) in text for words in wanted)
