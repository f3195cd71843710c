import json
import re
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import click

from mtpipe.cli.align_words import segment_option
from mtpipe.cli.command import INPUT, encoding_option, group

if TYPE_CHECKING:
    from mtpipe.wordalign.linked import LinkedCorpus


@group(example="mt-links show corpus.de corpus.en corpus.links --lines 7")
def main() -> None:
    """Look at word links, score them, or make a lexicon of them.

    Each command takes a tokenised corpus and its links, from mt-align-words or another aligner.
    """


def _corpus_arguments(function: Callable[..., Any]) -> Callable[..., Any]:
    function = segment_option(function)
    for name in ("links", "target", "source"):
        function = click.argument(name, type=INPUT)(function)
    return function


def _open(source: str, target: str, links: str, segment: bool, encoding: str) -> "LinkedCorpus":
    from mtpipe.files import TextFile
    from mtpipe.wordalign.linked import LinkedCorpus

    return LinkedCorpus(
        TextFile(source, encoding), TextFile(target, encoding), TextFile(links, None), segment
    )


def _spans(context: click.Context, parameter: click.Parameter, text: str) -> list[range]:
    matches = [re.fullmatch(r" *(\d{1,15})(?:-(\d{1,15}))? *", part) for part in text.split(",")]
    spans = [range(int(m[1]), int(m[2] or m[1]) + 1) if m else range(0) for m in matches]
    if not all(span and span.start for span in spans):
        raise click.BadParameter(f"{text} is not a list of lines, from 1, such as 3,10-12")
    return spans


@main.command(
    example="mt-links show corpus.de corpus.en corpus.links --lines 3,10-12 --svg > a.svg"
)
@_corpus_arguments
@click.option("-n", "--lines", default="1", callback=_spans, help="Which pairs, counted from 1.")
@click.option("--svg", is_flag=True, help="Write a picture instead of text.")
@encoding_option
def show(lines: list[range], svg: bool, **corpus: Any) -> None:
    """Draw the links of chosen pairs as grids."""
    from mtpipe.files import write_chunks
    from mtpipe.wordalign.grid import read_grids, svg_grids, text_grid

    grids = read_grids(_open(**corpus), lines)
    write_chunks([(svg_grids(grids) if svg else "\n".join(map(text_grid, grids))).encode()])


@main.command(
    example="mt-links score all.de all.en all.links test.gold --first-line 1 --gold-base 1"
)
@_corpus_arguments
@click.argument("gold", type=INPUT)
@click.option(
    "--gold-base",
    type=click.IntRange(0, 1),
    default=0,
    help="The number of a sentence's first word in GOLD. In LINKS it is always 0.",
)
@click.option(
    "--first-line",
    type=click.IntRange(1),
    metavar="N",
    help="GOLD covers only a part of the corpus, which starts at this line.",
)
@click.option("--json", "as_json", is_flag=True, help="Write JSON.")
@encoding_option
def score(gold: str, gold_base: int, first_line: int | None, as_json: bool, **corpus: Any) -> None:
    """Give precision, recall and alignment error rate, in per cent.

    GOLD holds sure links as i-j, and possible ones as i?j or ipj.
    """
    from mtpipe.files import TextFile
    from mtpipe.wordalign.evaluation import score_links

    result = score_links(_open(**corpus), TextFile(gold, None), gold_base, first_line)
    figures = {name: round(100 * value, 2) for name, value in result._asdict().items()}
    text = "AER {aer:.2f}, precision {precision:.2f}, recall {recall:.2f} (gold base {gold_base})"
    figures["gold_base"] = gold_base
    click.echo(json.dumps(figures) if as_json else text.format(**figures))


@main.command(example="mt-links lexicon corpus.de corpus.en corpus.links --format marian > lex.s2t")
@_corpus_arguments
@click.option(
    "--format",
    "form",
    type=click.Choice(("tsv", "marian")),
    default="tsv",
    help="tsv has source, target, p(target|source), p(source|target) and count. marian has "
    "target, source and p(target|source), for Marian's --shortlist.",
)
@click.option(
    "--min-count", type=click.IntRange(1), metavar="N", default=1, help="Fewest links of a pair."
)
@click.option("--top", type=click.IntRange(1), metavar="N", help="Most translations of a word.")
@click.option("--unlinked", is_flag=True, help="Pair each word that has no link with nothing.")
@encoding_option
def lexicon(form: str, min_count: int, top: int | None, unlinked: bool, **corpus: Any) -> None:
    """List each source word's translations, likeliest first."""
    from mtpipe.files import join_lines, write_chunks
    from mtpipe.wordalign.lexicon import LINE_FORMATS, lexicon

    linked = _open(**corpus)
    entries = lexicon(linked, linked.vocabularies, min_count, top, unlinked)
    write_chunks([join_lines(map(LINE_FORMATS[form].format, entries))])


@main.command(example="mt-links bilingual corpus.de corpus.en corpus.links | mt-lm train -o 4")
@_corpus_arguments
@encoding_option
def bilingual(**corpus: Any) -> None:
    """Join each target word to its linked source words, as house_haus.

    This is the text of a language model that moses.ini lists with bilingual=1.
    """
    from mtpipe.files import write_chunks
    from mtpipe.wordalign.bilingual import bilingual_text

    write_chunks(bilingual_text(_open(**corpus)))
