from contextlib import nullcontext
from typing import Any

import click

from mtpipe.cli.command import INPUT, command, encoding_option, threads_option
from mtpipe.cli.paths import Output
from mtpipe.progress import log
from mtpipe.text.clean_settings import CleanSettings

DEFAULTS = CleanSettings()
WORDS = click.IntRange(min=1)


@command(
    example="mt-clean --max-words 60 corpus.de corpus.en clean.de clean.en\n"
    "mt-clean --duplicates --copies --overlap test.de corpus.de corpus.en clean.de clean.en\n"
    "mt-clean --noisy --dropped why.tsv crawl.cs crawl.en clean.cs clean.en"
)
@click.argument("src", type=INPUT)
@click.argument("tgt", type=INPUT)
@click.argument("out_src", type=Output(replaces="src"))
@click.argument("out_tgt", type=Output(replaces="tgt"))
@click.option(
    "--min-words",
    type=WORDS,
    metavar="N",
    default=DEFAULTS.min_words,
    help="Fewest words on a side.",
)
@click.option(
    "--max-words", type=WORDS, metavar="N", default=DEFAULTS.max_words, help="Most words on a side."
)
@click.option(
    "--ratio",
    type=click.FloatRange(min=1),
    metavar="R",
    default=DEFAULTS.ratio,
    help="Most words on one side for each word on the other.",
)
@click.option("--duplicates", is_flag=True, help="Also drop the repeats of an earlier pair.")
@click.option(
    "--copies", is_flag=True, help="Also drop pairs whose target is a copy of the source."
)
@click.option(
    "--overlap",
    type=INPUT,
    multiple=True,
    help="Also drop pairs with a side that is a line of this dev or test file. Can be repeated.",
)
@click.option(
    "--dropped",
    type=Output(),
    help="List the dropped pairs here, as `line TAB reason TAB source TAB target`.",
)
@click.option(
    "--by-score",
    is_flag=True,
    help="Also drop pairs that are not translations: train a word aligner on the rest, and keep "
    "those that look less like shuffled pairs.",
)
@click.option(
    "--noisy",
    is_flag=True,
    help="Use every filter for dirty data: also drop junk, near-copies, swapped sides, wrong "
    "languages, misaligned and truncated pairs, differing numbers, near-duplicates and templates. "
    "Repair mojibake.",
)
@click.option(
    "--scores",
    type=Output(),
    help="With --noisy or --by-score, write each pair's verdict and scores here, as a table.",
)
@click.option(
    "--aligner",
    type=click.Path(exists=True, dir_okay=False),
    metavar="MODEL",
    help="As --by-score, with a model saved by mt-align-words.",
)
@click.option(
    "--strictness",
    type=click.FloatRange(0, 100),
    metavar="K",
    help="Do not learn the cut-off for translations, but put it K standard deviations above the "
    "score of a typical shuffled pair.",
)
@click.option(
    "--boundaries",
    is_flag=True,
    help="Keep the empty lines that end documents, and leave one wherever pairs are dropped. "
    "--duplicates then drops a repeat only if it also follows the same source.",
)
@encoding_option
@threads_option
def main(
    src: str,
    tgt: str,
    out_src: str,
    out_tgt: str,
    overlap: tuple[str, ...],
    dropped: str | None,
    scores: str | None,
    aligner: str | None,
    boundaries: bool,
    encoding: str,
    threads: int,
    **chosen: Any,
) -> None:
    """Drop sentence pairs that are empty, too long, too unequal in length or not translations.

    SRC and TGT are line-parallel, and raw or tokenised. Copies and overlap are found whatever their
    case, spacing and punctuation. The counts by reason go to stderr.
    """
    from mtpipe.files import TextFile, output, parallel_blocks
    from mtpipe.text.clean import Cleaner, content_rules, length_rules

    settings = CleanSettings(**chosen)
    if settings.min_words > settings.max_words:
        raise click.UsageError("--min-words is above --max-words")
    learns = settings.noisy or settings.by_score or aligner
    if scores and not learns:
        raise click.UsageError("--scores needs --noisy or --by-score")
    held_out = [TextFile(path, encoding) for path in overlap]
    rules = length_rules(settings) | content_rules(settings.copies, held_out, settings.duplicates)
    blocks = parallel_blocks(TextFile(src, encoding), TextFile(tgt, encoding))
    if settings.noisy:
        from mtpipe.text.mojibake import repair_blocks

        blocks = repair_blocks(blocks)
    listing, table = (output(path) if path else nullcontext() for path in (dropped, scores))
    with output(out_src) as sources, output(out_tgt) as targets, listing as report, table as rows:
        cleaner = Cleaner(rules, report, boundaries)
        judged = cleaner.judge(blocks)
        if learns:
            from mtpipe.cleaning.review import review

            judged = review(judged, settings, aligner, rows, threads)
        for source, target in map(cleaner.sort_out, judged):
            sources.write(source)
            targets.write(target)
    log.info(cleaner.summary())
