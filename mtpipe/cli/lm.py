"""mt-lm: train, compile and query n-gram language models."""

import re

import click

from mtpipe.cli.command import INPUT, Command, encoding_option, group, memory_option, threads_option
from mtpipe.cli.filtering import text_files, texts_argument
from mtpipe.cli.paths import Output
from mtpipe.files import TextFile, join_lines, output
from mtpipe.lm.settings import FORMATS, ORDERS, LmSettings
from mtpipe.progress import log

DEFAULTS = LmSettings()


@group(example="mt-lm train -o 5 < text > lm.arpa\nmt-lm compile lm.arpa lm.bin")
def main() -> None:
    """Train, compile and query n-gram language models."""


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
@click.option(
    "-o",
    "--order",
    type=click.IntRange(ORDERS[0], ORDERS[-1]),
    default=DEFAULTS.order,
    help="Longest n-gram.",
)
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
@click.option(
    "--output",
    "--arpa",
    "path",
    type=Output(),
    default="-",
    help="Where to write; compressed by its suffix.",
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
    memory: int,
    encoding: str,
    threads: int,
) -> None:
    """Estimate a model from tokenised text, one sentence per line.

    Smoothing is interpolated modified Kneser-Ney, with the same probabilities as KenLM's lmplz.
    Without TEXT, reads stdin.
    """
    from mtpipe.lm.writing import train

    settings = LmSettings(order, prune)
    summary = train(text_files(texts, encoding), path, settings, format, memory, threads)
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
