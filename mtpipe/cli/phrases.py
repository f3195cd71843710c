"""mt-phrases"""

import re
from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

from mtpipe.cli.command import INPUT, command, encoding_option, memory_option, threads_option
from mtpipe.files import TextFile
from mtpipe.phrases.settings import (
    LENGTHS,
    REORDERINGS,
    SMOOTHINGS,
    SPANS,
    THRESHOLD,
    TOPS,
    PhraseSettings,
)
from mtpipe.progress import log

DEFAULTS = PhraseSettings()
SPAN = click.IntRange(SPANS[0], SPANS[-1])
FOR_PHRASES = ("max_length", "reordering", "significance")
FOR_RULES = ("max_span", "max_symbols", "min_gap", "min_count", "max_rules", "gaps_only")


def _threshold(context: click.Context, parameter: click.Parameter, text: str | None) -> str | None:
    if text is not None and not re.fullmatch(THRESHOLD, text):
        raise click.BadParameter(f"{text} is not a+e, a-e or a number such as 20")
    return text


def _check_kind(hierarchical: bool) -> None:
    """An option for the other kind of table would do nothing."""
    context = click.get_current_context()
    for name in FOR_PHRASES if hierarchical else FOR_RULES:
        if context.get_parameter_source(name) != ParameterSource.DEFAULT:
            cause = "does not work with" if hierarchical else "needs"
            raise click.UsageError(f"--{name.replace('_', '-')} {cause} --hierarchical")


@command(example="mt-phrases train.de train.en train.links -o model")
@click.argument("source", type=INPUT)
@click.argument("target", type=INPUT)
@click.argument("links", type=INPUT)
@click.option(
    "-o",
    "--output",
    required=True,
    metavar="DIR",
    type=click.Path(file_okay=False, path_type=Path),
    help="Folder for the tables; made if need be.",
)
@click.option(
    "--max-length",
    type=click.IntRange(LENGTHS[0], LENGTHS[-1]),
    default=DEFAULTS.max_length,
    metavar="N",
    help="Most words in a phrase, on either side.",
)
@click.option(
    "--smoothing",
    type=click.Choice(SMOOTHINGS),
    default=DEFAULTS.smoothing,
    help="How the two phrase probabilities are estimated.",
)
@click.option(
    "--reordering",
    type=click.Choice(REORDERINGS),
    default=DEFAULTS.reordering,
    help="The reordering model: Moses's wbe-msd-bidirectional-fe or "
    "hier-msd-bidirectional-fe, or no reordering table.",
)
@click.option(
    "--top",
    type=click.IntRange(TOPS[0], TOPS[-1]),
    metavar="N",
    help="Keep only the N translations of each source phrase with the highest p(e|f).",
)
@click.option(
    "--significance",
    metavar="THRESHOLD",
    callback=_threshold,
    help="Keep only pairs whose -log p in Fisher's exact test is above this number. "
    "a+e just drops, and a-e just keeps, pairs whose phrases are seen only once.",
)
@click.option(
    "--compact",
    is_flag=True,
    help="Write one small binary, phrase-table.bin, which serves mt-decode as both tables. "
    "It holds the text itself, and extracts the pairs of rare phrases when they are needed. "
    "With --hierarchical, write the rules compiled and rounded, as rule-table.bin.",
)
@click.option(
    "--hierarchical",
    is_flag=True,
    help="Write rules with up to two gaps, as rule-table.gz, and the glue-grammar that joins them.",
)
@click.option(
    "--max-span",
    type=SPAN,
    default=DEFAULTS.max_span,
    metavar="N",
    help="Rules: most words on either side of a phrase pair that they are cut from.",
)
@click.option(
    "--max-symbols",
    type=SPAN,
    default=DEFAULTS.max_symbols,
    metavar="N",
    help="Rules: most words and gaps on the source side.",
)
@click.option(
    "--min-gap",
    type=SPAN,
    default=DEFAULTS.min_gap,
    metavar="N",
    help="Rules: fewest source words that become a gap.",
)
@click.option(
    "--min-count",
    type=click.IntRange(1, 10**6),
    default=DEFAULTS.min_count,
    metavar="N",
    help="Rules: keep one with gaps only if it is seen in N places.",
)
@click.option(
    "--max-rules",
    type=click.IntRange(1, 10**12),
    metavar="N",
    help="Rules: drop the rarest of those with gaps, to keep no more than about N.",
)
@click.option(
    "--gaps-only",
    is_flag=True,
    help="Rules: leave out those without gaps, since a phrase table will supply them.",
)
@click.option(
    "--mixture",
    type=INPUT,
    help="Weigh the corpora that the text joins: a row of `lines TAB weight` for each.",
)
# For shards.mk; mtpipe.phrases.shards describes the steps.
@click.option("--save-index", is_flag=True, hidden=True)
@click.option("--job", type=(str, int, int, Path), hidden=True)
@memory_option
@threads_option
@encoding_option
def main(
    source: str,
    target: str,
    links: str,
    output: Path,
    encoding: str,
    mixture: str | None,
    save_index: bool,
    job: tuple[str, int, int, Path] | None,
    **options: Any,
) -> None:
    """Build Moses's phrase and reordering tables, or its rule table, from word-aligned text.

    SOURCE and TARGET are tokenised and line-parallel. LINKS has a line of i-j links for each
    sentence pair, as mt-align-words writes them.
    """
    _check_kind(options["hierarchical"])
    from mtpipe.formats.mixture import read_mixture
    from mtpipe.phrases import shards
    from mtpipe.phrases.build import index_corpus
    from mtpipe.phrases.corpus import read_corpus
    from mtpipe.tables.builders import builder_for

    settings = PhraseSettings(**options)
    kind = builder_for(settings)
    if job:
        return shards.run(shards.Job(*job), output, settings, kind)
    files = TextFile(source, encoding), TextFile(target, encoding), TextFile(links, None)
    parts = read_mixture(mixture) if mixture else []
    if save_index:
        return shards.save_index(files, output, settings, parts)
    corpus = read_corpus(*files, mixture=parts)
    pairs, written, spilled = kind(index_corpus(corpus, settings), settings).build(output)
    unit = "rules" if settings.hierarchical else "phrase pairs"
    summary = f"{pairs:,} {unit} from {corpus.sentences:,} sentence pairs"
    if settings.compact and not settings.hierarchical:
        summary += f"; {written:,} are stored"
    elif written < pairs:
        summary += f"; {written:,} left after pruning"
    if spilled:
        summary += f"; spilled {spilled / 2**20:,.0f} MB"
    empty = not written if settings.significance or settings.hierarchical else not pairs
    (log.warning if empty else log.info)("%s", summary)
