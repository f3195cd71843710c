import click

from mtpipe.cli.align_words import encoder_option
from mtpipe.cli.command import INPUT, command, encoding_option, threads_option
from mtpipe.cli.paths import Output
from mtpipe.progress import log
from mtpipe.sentalign.settings import SentenceAlignSettings

DEFAULTS = SentenceAlignSettings()


@command(
    example="mt-align-sentences novel.en novel.fr > novel.tsv\n"
    "mt-align-docs de/ en/ | mt-align-sentences --pairs - --split de en --parallel c.de c.en"
)
@click.argument("src", type=INPUT, required=False)
@click.argument("tgt", type=INPUT, required=False)
@click.option(
    "--pairs",
    type=INPUT,
    help="In place of SRC and TGT, a list of `source-path TAB target-path` lines, such as "
    "mt-align-docs writes. What is learned from each pair serves them all.",
)
@click.option(
    "--split",
    nargs=2,
    metavar="SRC_LANG TGT_LANG",
    help="The files are raw documents in these languages: split them into sentences.",
)
@click.option(
    "--format",
    type=click.Choice(["text", "beads", "ladder"]),
    default="text",
    help="`source TAB target TAB score`; `[8, 9]:[10]`, counted from 0; or hunalign's ladder.",
)
@click.option(
    "--parallel",
    nargs=2,
    type=Output(),
    metavar="OUT_SRC OUT_TGT",
    help="Write the text as two line-parallel files.",
)
@click.option(
    "--boundaries",
    is_flag=True,
    help="In those files, write an empty line after each document, and wherever text is left out.",
)
@click.option(
    "--min-score",
    type=click.FloatRange(0, 1),
    metavar="P",
    default=DEFAULTS.min_score,
    help="Leave out of the text the pairs that are less likely than this to be right.",
)
@click.option(
    "--dictionary",
    type=INPUT,
    help="Known translations: `source TAB target` lines, as mt-align-words takes.",
)
@click.option("--word-aligner", type=INPUT, help="A model saved by mt-align-words, used likewise.")
@encoder_option
@click.option("--length-only", is_flag=True, help="Use Gale and Church's method alone.")
@click.option(
    "--gold",
    type=INPUT,
    multiple=True,
    help="Print precision, recall and F1 against these beads, in place of the alignment. "
    "Give it once for each pair of documents, in order.",
)
@encoding_option
@threads_option
def main(
    src: str | None,
    tgt: str | None,
    pairs: str | None,
    split: tuple[str, str] | None,
    format: str,
    parallel: tuple[str, str] | None,
    boundaries: bool,
    min_score: float,
    dictionary: str | None,
    word_aligner: str | None,
    encoder: str | None,
    length_only: bool,
    gold: tuple[str, ...],
    encoding: str,
    threads: int,
) -> None:
    """Find which sentences of two documents translate each other.

    SRC and TGT hold a sentence on each line; empty or <p> lines may mark paragraphs. Subtitles,
    HTML, Markdown, Word and OpenDocument are known by their suffix. No dictionary is needed.
    """
    if bool(pairs) == bool(src) or bool(src) != bool(tgt):
        raise click.UsageError("give either SRC and TGT, or --pairs")
    if length_only and (dictionary or word_aligner or encoder):
        raise click.UsageError("--length-only uses no --dictionary, --word-aligner or --encoder")
    if boundaries and not parallel:
        raise click.UsageError("--boundaries needs --parallel")
    if min_score and not parallel and (gold or format != "text"):
        raise click.UsageError("--min-score filters text; beads and ladders keep every sentence")

    from mtpipe.encoder.vectors import Encoder
    from mtpipe.files import TextFile, join_lines, output, write_chunks
    from mtpipe.formats.beads import read_beads
    from mtpipe.sentalign.aligner import align
    from mtpipe.sentalign.dictionary import known_words
    from mtpipe.sentalign.output import Alignment, formatted, summary
    from mtpipe.sentalign.reading import read_document, read_pairs
    from mtpipe.sentalign.scoring import score, score_lines

    paths = list(read_pairs(TextFile(pairs))) if pairs else [(str(src), str(tgt))]
    if gold and len(gold) != len(paths):
        raise click.UsageError(f"{len(paths)} pairs of documents need as many --gold options")
    entries = known_words(TextFile(dictionary, encoding) if dictionary else None, word_aligner)
    documents, numbers = [], []
    for pair in paths:
        files = (TextFile(path, encoding) for path in pair)
        source, target = map(read_document, files, split or (None, None))
        for path, (document, _) in zip(pair, (source, target)):
            if not document.sentences:
                if not pairs:
                    raise TextFile(path).error("is empty, so there is nothing to align")
                log.warning("%s is empty", path)  # one such file must not stop the rest
        documents.append((source[0], target[0]))
        numbers.append((source[1], target[1]))
    answers = [list(read_beads(TextFile(p), s[-1], t[-1])) for p, (s, t) in zip(gold, numbers)]

    loaded = Encoder(encoder, threads) if encoder else None
    beads = align(documents, entries, length_only, threads, loaded)
    alignments = list(map(Alignment, documents, numbers, beads))
    if parallel:
        runs = (run for alignment in alignments for run in alignment.runs(min_score))
        rows: list[tuple[str, str]] = []
        for run in runs:
            rows += [(pair.source, pair.target) for pair in run] + [("", "")] * boundaries
        with output(parallel[0]) as sources, output(parallel[1]) as targets:
            sources.write(join_lines(source for source, _ in rows))
            targets.write(join_lines(target for _, target in rows))
    if gold:
        scores = score(zip(map(Alignment.numbered, alignments), answers))
        write_chunks([join_lines(score_lines(scores))])
    elif format != "text" or not parallel:
        write_chunks([join_lines(formatted(alignments, format, min_score))])
    log.info(summary(alignments, min_score))
