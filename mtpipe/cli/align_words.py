from collections.abc import Iterable

import click

from mtpipe.cli.command import INPUT, command, encoding_option, threads_option
from mtpipe.cli.paths import Output
from mtpipe.wordalign.settings import LINK_CHOICES, METHODS, WordAlignSettings

DEFAULTS = WordAlignSettings()
_FILE = click.Path(exists=True, dir_okay=False)
segment_option = click.option(
    "--segment/--no-segment",
    default=DEFAULTS.segment,
    help="Cut text without spaces, such as Chinese, into words. Segmented text is left as it is.",
)
encoder_option = click.option(
    "--encoder",
    metavar="NAME",
    help="Add the evidence of a pretrained multilingual encoder: a folder, or a name to download "
    "such as sentence-transformers/LaBSE. Much slower; needs the neural extra.",
)


@command(
    example="mt-align-words corpus.de corpus.en --save de-en.aligner > corpus.links\n"
    "echo 'das Haus ||| the house' | mt-align-words --model de-en.aligner -"
)
@click.argument("source", type=INPUT)
@click.argument("target", type=INPUT, required=False)
@click.option("--save", type=Output(replaces="start"), metavar="MODEL", help="Save the model.")
@click.option("--model", type=_FILE, metavar="MODEL", help="Align with this model; do not train.")
@click.option(
    "--continue",
    "start",
    type=_FILE,
    metavar="MODEL",
    help="Train on the input, adding to what this model has learnt.",
)
@click.option(
    "--sample",
    type=click.IntRange(1),
    metavar="N",
    help="Train on only N evenly spaced pairs. All are aligned.",
)
@click.option(
    "--dictionary",
    type=INPUT,
    metavar="FILE",
    help="Known translations to start from: source, target and an optional weight, tab-separated.",
)
@encoder_option
@click.option(
    "--method",
    type=click.Choice(METHODS),
    show_default=DEFAULTS.method,
    help="IBM Model 1, Model 2 with a diagonal prior, or the HMM.",
)
@click.option(
    "--links",
    type=click.Choice(LINK_CHOICES),
    show_default=f"{DEFAULTS.links}; forward for a3",
    help="posterior averages the directions' probabilities. forward gives each target word at "
    "most one link, and reverse each source word. The others join those two.",
)
@click.option(
    "--threshold",
    type=click.FloatRange(0.01, 1),
    default=DEFAULTS.threshold,
    help="The probability that a link must exceed. Lower gives more links.",
)
@click.option(
    "--format",
    "form",
    type=click.Choice(("links", "probabilities", "scores", "a3")),
    default="links",
    help="probabilities writes 0-1:0.97; scores puts the pair's score and a tab before its "
    "links; a3 is GIZA's format.",
)
@segment_option
@click.option(
    "--words",
    nargs=2,
    type=Output(),
    metavar="OUT_SRC OUT_TGT",
    help="Write the two sides here, with a space between the words that the links count.",
)
@click.option("-o", "--output", default="-", type=Output(), help="Write here.")
# For shards.mk: one process only trains, and jobs with the same options only apply what it saved.
@click.option("--only", type=click.Choice(("train", "apply")), hidden=True)
@encoding_option
@threads_option
def main(
    source: str,
    target: str | None,
    save: str | None,
    model: str | None,
    start: str | None,
    sample: int | None,
    dictionary: str | None,
    encoder: str | None,
    method: str | None,
    links: str | None,
    threshold: float,
    form: str,
    segment: bool,
    words: tuple[str, str] | None,
    output: str,
    only: str | None,
    encoding: str,
    threads: int,
) -> None:
    """Link the words of parallel sentences.

    Reads tokenised text in any case, from two line-parallel files or from one with lines of
    'source ||| target'. Writes a line for each pair, in which 0-2 links the first source word
    to the third target word.
    """
    if model and (save or start or sample or dictionary or method):
        raise click.UsageError("--model does not train; use --continue for that")
    if start and method:
        raise click.UsageError("--continue keeps the model's own method; leave out --method")
    links = links or ("forward" if form == "a3" else DEFAULTS.links)
    settings = WordAlignSettings(method or DEFAULTS.method, sample, links, threshold, segment)
    if form == "a3" and settings.links not in ("forward", "reverse"):
        raise click.UsageError("an A3 file holds one direction: --links forward or reverse")

    from mtpipe.files import TextFile, write_chunks
    from mtpipe.formats.bitext import copied_to, read_bitext
    from mtpipe.text.unspaced import cut_pairs
    from mtpipe.wordalign.aligner import Job, WordAligner
    from mtpipe.wordalign.corpus import Corpus
    from mtpipe.wordalign.dictionary import with_dictionary
    from mtpipe.wordalign.model import load_model, save_model, untrained_model
    from mtpipe.wordalign.output import aligned_text
    from mtpipe.wordalign.similarities import Comparer
    from mtpipe.wordalign.training import train

    blocks = read_bitext(TextFile(source, encoding), TextFile(target, encoding) if target else None)
    if segment:
        blocks = cut_pairs(blocks)
    if words:
        blocks = copied_to(words, blocks)
    if model := save if only == "apply" else model:
        aligner = WordAligner.load(model, threads, encoder)
        jobs: Iterable[Job] = map(aligner.block_job, blocks)
    else:
        prior = load_model(start) if start else untrained_model(METHODS[settings.method])
        if dictionary:
            prior = with_dictionary(prior, TextFile(dictionary, encoding))
        corpus = Corpus(blocks, prior.vocabularies, threads)
        comparer = Comparer(encoder, threads) if encoder else None
        trained = train(prior, corpus, threads, sample, comparer=comparer)
        if save:
            save_model(trained, save)
        if only:
            return
        aligner = WordAligner(trained, threads, comparer)
        jobs = aligner.corpus_jobs(corpus, threads)
    write_chunks(aligned_text(jobs, settings, form, threads), output)
