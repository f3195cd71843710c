"""mt-lm: train, mix, compile and query n-gram language models."""

import re

import click

from mtpipe.cli.command import (
    INPUT,
    Command,
    Decorator,
    encoding_option,
    group,
    memory_option,
    threads_option,
)
from mtpipe.cli.filtering import text_files, texts_argument
from mtpipe.cli.paths import Output
from mtpipe.files import TextFile, join_lines, output, write_chunks
from mtpipe.lm.settings import FORMATS, ORDERS, SELECTION_ORDER, LmSettings
from mtpipe.progress import log

DEFAULTS = LmSettings()
output_option: Decorator = click.option(
    "--output",
    "--arpa",
    "path",
    type=Output(),
    default="-",
    help="Where to write; compressed by its suffix.",
)


def order_option(default: int) -> Decorator:
    orders = click.IntRange(ORDERS[0], ORDERS[-1])
    return click.option("-o", "--order", type=orders, default=default, help="Longest n-gram.")


@group(example="mt-lm train -o 5 < text > lm.arpa\nmt-lm compile lm.arpa lm.bin")
def main() -> None:
    """Train, mix, compile and query n-gram language models, and select text with them."""


class _TrainCommand(Command):
    """Lets --prune take several numbers, as lmplz does and click does not."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        joined: list[str] = []
        for argument in args:
            if joined[-2:-1] == ["--prune"] and argument.isdecimal():
                joined[-1] += " " + argument
            else:
                joined.append(argument)
        return super().parse_args(ctx, joined)


def _counts(context: click.Context, parameter: click.Parameter, value: str) -> tuple[int, ...]:
    if not re.fullmatch(r"\d{1,9}([ ,]+\d{1,9})*", value.strip()):
        raise click.BadParameter(f"{value} is not a list of counts such as 0 0 1")
    return tuple(map(int, re.findall(r"\d+", value)))


@main.command(cls=_TrainCommand, example="mt-lm train -o 5 --prune 0 0 1 < text > lm.arpa")
@texts_argument
@order_option(DEFAULTS.order)
@click.option(
    "--prune",
    metavar="COUNT...",
    default=" ".join(map(str, DEFAULTS.prune)),
    callback=_counts,
    help="Drop n-grams seen this often or less: a count for each order, the last one repeating.",
)
@click.option(
    "--format",
    type=click.Choice(FORMATS),
    default=FORMATS[0],
    help="ARPA text, or straight to one of the binaries of mt-lm compile.",
)
@output_option
@click.option(
    "--mixture",
    type=INPUT,
    help="Weigh the corpora that the text joins: a row of `lines TAB weight` for each.",
)
@memory_option
@encoding_option
@threads_option
def train(
    texts: tuple[str, ...],
    order: int,
    prune: tuple[int, ...],
    format: str,
    path: str,
    mixture: str | None,
    memory: int,
    encoding: str,
    threads: int,
) -> None:
    """Estimate a model from tokenised text, one sentence per line.

    Smoothing is interpolated modified Kneser-Ney, with the same probabilities as KenLM's lmplz.
    Without TEXT, reads stdin.
    """
    from mtpipe.formats.mixture import read_mixture
    from mtpipe.lm.writing import train

    settings, parts = LmSettings(order, prune), read_mixture(mixture) if mixture else []
    summary = train(text_files(texts, encoding), path, settings, format, memory, threads, parts)
    sizes = " + ".join(f"{count:,}" for count in summary.ngrams)
    spilled = f"; {summary.spilled / 2**20:,.1f} MB spilled to disk" if summary.spilled else ""
    log.info(f"{summary.sentences:,} sentences, {summary.tokens:,} words: {sizes} n-grams{spilled}")


class _WholeModelCommand(Command):
    def memory_remedy(self) -> str:
        return (
            "an ARPA file is held whole, so give a pruned one, or use mt-lm train --format compact"
        )


@main.command("compile", cls=_WholeModelCommand, example="mt-lm compile lm.arpa.gz lm.bin")
@click.argument("arpa", type=INPUT)
@click.argument("binary", type=Output())
@click.option(
    "--compact",
    is_flag=True,
    help="Make it a sixth of the size, with scores that differ slightly. Only mtpipe reads this.",
)
@threads_option
def compile_(arpa: str, binary: str, compact: bool, threads: int) -> None:
    """Turn an ARPA file into a binary that loads at once.

    The format is KenLM's probing binary, so Moses and the kenlm package read it too. With
    --compact, the input may also be such a binary.
    """
    from mtpipe.lm.writing import compile_arpa, compile_compact

    if compact:
        log.info(f"compiled into {compile_compact(arpa, binary, threads) / 1e6:,.1f} MB")
    else:
        counts = compile_arpa(arpa, binary, threads)
        log.info(f"compiled {sum(counts):,} n-grams up to order {len(counts)}")


@main.command(
    cls=_WholeModelCommand,
    example="mt-lm score lm.bin < text > scores\nmt-lm score --perplexity lm.bin test.en",
)
@click.argument("model", type=INPUT)
@click.argument("text", type=INPUT, default="-")
@click.option("--counts", is_flag=True, help="Add two columns: tokens with </s>, unknown words.")
@click.option("--perplexity", "whole", is_flag=True, help="Print only the text's perplexity.")
@encoding_option
@threads_option
def score(model: str, text: str, counts: bool, whole: bool, encoding: str, threads: int) -> None:
    """Print the log10 probability of each line of tokenised text.

    MODEL is an ARPA file, a compact binary or any of KenLM's. The end of each sentence is scored
    too. The perplexity, with and without unknown words, goes to stderr.
    """
    from mtpipe.lm.score import Totals, format_scores, score_text

    if counts and whole:
        raise click.UsageError("--counts and --perplexity exclude each other")
    totals, file = Totals(), TextFile(text, encoding)
    with output() as stdout:
        for scores in score_text(model, file, threads):
            totals.add(scores)
            if not whole:
                stdout.write(format_scores(scores, counts).data)
                stdout.flush()
        if whole and not totals.tokens:
            raise file.error("is empty, so it has no perplexity")
        if whole:
            stdout.write(join_lines([f"{totals.perplexity():.4f}"]))
    log.info(totals)


class _InterpolateCommand(Command):
    def memory_remedy(self) -> str:
        return "the models are held whole, so give pruned ones, or use mt-lm train --mixture"


def _shares(context: click.Context, parameter: click.Parameter, value: str | None) -> list[float]:
    fields = (value or "").replace(",", " ").split()
    if not all(re.fullmatch(r"[0-9]{1,9}\.?[0-9]*|\.[0-9]+", f) and float(f) for f in fields):
        raise click.BadParameter(f"{value} is not a list of positive numbers such as 0.7,0.3")
    return [*map(float, fields)]


@main.command(
    cls=_InterpolateCommand,
    example="mt-lm interpolate manuals.arpa news.arpa --dev dev.en > lm.arpa",
)
@click.argument("models", metavar="ARPA...", nargs=-1, required=True, type=INPUT)
@click.option("--dev", type=INPUT, help="Tokenised, held-out text to fit the weights on.")
@click.option("--weights", metavar="W,W...", callback=_shares, help="In place of --dev.")
@output_option
@encoding_option
@threads_option
def interpolate(
    models: tuple[str, ...],
    dev: str | None,
    weights: list[float],
    path: str,
    encoding: str,
    threads: int,
) -> None:
    """Mix models into one ARPA file, with the weights that suit a held-out text best.

    The models may differ in their orders and their words. The weights go to stderr.
    """
    import numpy as np

    from mtpipe.lm.interpolation import fit, read_component, write_interpolated

    if bool(dev) == bool(weights):
        raise click.UsageError("give either --dev or --weights")
    if weights and len(weights) != len(models):
        raise click.UsageError(f"--weights needs a number for each of the {len(models)} models")
    components = [read_component(model, threads) for model in models]
    shares = fit(components, TextFile(dev, encoding)) if dev else np.divide(weights, sum(weights))
    counts = write_interpolated(components, shares, path, threads)
    listed = ", ".join(f"{share:.4f}" for share in shares)
    log.info(f"weights {listed}: {' + '.join(f'{count:,}' for count in counts)} n-grams")


@main.command(
    example="mt-lm select manuals.en crawl.en --top 50000 > chosen.en\n"
    "paste crawl.de crawl.en | mt-lm select manuals.en --column 2 > chosen.tsv"
)
@click.argument("sample", type=INPUT)
@click.argument("pool", type=INPUT, default="-")
@click.option("--top", type=click.IntRange(1), metavar="N", help="Print just the N best lines.")
@click.option("--scores", is_flag=True, help="Print each line's score instead; lower is better.")
@click.option(
    "--column", type=click.IntRange(1), metavar="N", help="Judge this tab-separated column of POOL."
)
@order_option(SELECTION_ORDER)
@encoding_option
@threads_option
def select(
    sample: str,
    pool: str,
    top: int | None,
    scores: bool,
    column: int | None,
    order: int,
    encoding: str,
    threads: int,
) -> None:
    """Print the lines of POOL that are more like SAMPLE than like the rest of POOL.

    They keep their order. A line's score is its cross-entropy under a model of SAMPLE, less that
    under a model of POOL. Both texts should be tokenised alike.
    """
    from mtpipe.lm.selection import Pool, best, differences

    if top and scores:
        raise click.UsageError("--top and --scores exclude each other")
    with Pool(TextFile(pool, encoding), column) as lines:
        found = differences(TextFile(sample, encoding), lines, order, threads)
        marked = best(found, top)
        if scores:
            with output() as stdout:
                stdout.writelines(b"%.4f\n" % score for score in found)
        else:
            write_chunks(map(b"".join, lines.chosen(marked)))
    log.info(f"{marked.sum():,} of {len(marked):,} lines are like the sample")
