"""mt-classes: induce word classes, and attach classes or other tags to text."""

import click

from mtpipe.classes.settings import CLASS_COUNTS, PASS_COUNTS, ClassSettings
from mtpipe.cli.command import INPUT, encoding_option, group
from mtpipe.cli.filtering import language_option, run_filter, text_files, texts_argument
from mtpipe.files import TextFile, write_chunks
from mtpipe.progress import log

DEFAULTS = ClassSettings()


@group(example="mt-classes learn train.en > classes.tsv\nmt-classes apply classes.tsv train.en")
def main() -> None:
    """Induce word classes, and attach classes or other tags to tokenised text."""


@main.command(example="mt-classes learn -n 200 train.en > classes.tsv")
@texts_argument
@click.option(
    "-n",
    "--classes",
    "size",
    type=click.IntRange(CLASS_COUNTS[0], CLASS_COUNTS[-1]),
    default=DEFAULTS.classes,
    help="Classes to make.",
)
@click.option(
    "--passes",
    type=click.IntRange(PASS_COUNTS[0], PASS_COUNTS[-1]),
    default=DEFAULTS.passes,
    help="Most passes over the words. Learning ends once a pass gains under 0.1% in perplexity.",
)
@encoding_option
def learn(texts: tuple[str, ...], size: int, passes: int, encoding: str) -> None:
    """Group words that have similar neighbours, by the exchange algorithm.

    Writes a line of word, TAB, class for each word, as mkcls does. Without TEXT, reads stdin.
    """
    from mtpipe.classes.bigrams import count_bigrams
    from mtpipe.classes.exchange import induce
    from mtpipe.classes.tags import format_classes

    words, bigrams = count_bigrams(text_files(texts, encoding))
    classes, perplexity = induce(bigrams, ClassSettings(size, passes))
    write_chunks([format_classes(words[1:], classes[1:].tolist())])
    log.info(f"{len(words) - 1:,} words in {classes.max():,} classes; perplexity {perplexity:.2f}")


@main.command(example="mt-classes apply classes.tsv train.en | mt-lm train -o 8 > classes.arpa")
@click.argument("classes", type=INPUT)
@texts_argument
@click.option("--factored", is_flag=True, help="Write word|class, not the class alone.")
@encoding_option
def apply(classes: str, texts: tuple[str, ...], factored: bool, encoding: str) -> None:
    """Write the class of each word, or UNK if it is not listed.

    CLASSES is any UTF-8 file with a word, a TAB and a tag on each line. A bar in a tag is written
    as &#124;. Without TEXT, reads stdin.
    """
    from mtpipe.classes.tags import Tagger, read_tags

    run_filter(Tagger(read_tags(TextFile(classes)), factored), texts, encoding, threads=1)


@main.command(example="mt-classes tag -l cs --factored 'python lemmas.py' dev.cs > factored.cs")
@click.argument("command")
@texts_argument
@language_option
@click.option("--factored", is_flag=True, help="Write word|tags, not the tags alone.")
@encoding_option
def tag(command: str, texts: tuple[str, ...], language: str, factored: bool, encoding: str) -> None:
    """Run your own tagger or lemmatiser as a build does, and check what it writes.

    The shell COMMAND reads lines of words, and writes for each word a tag, or several with bars
    between them. $MTPIPE_LANGUAGE tells it the language. Without TEXT, reads stdin.
    """
    from mtpipe.classes.tagger import ExternalTagger
    from mtpipe.classes.tags import run_tagger
    from mtpipe.text.external import BATCH_BYTES

    tagger = ExternalTagger(command, language)
    blocks = (block for file in text_files(texts, encoding) for block in file.blocks(BATCH_BYTES))
    write_chunks(run_tagger(tagger, factored, block.data) for block in blocks)


@main.command(example="mt-classes join train.en train.pos > factored.en")
@click.argument("words", type=INPUT)
@click.argument("tags", type=INPUT)
@click.option("--tags-only", is_flag=True, help="Write just the tags, to train their LM on.")
@encoding_option
def join(words: str, tags: str, tags_only: bool, encoding: str) -> None:
    """Write word|tag tokens, from a text and a file with a tag or lemma for each of its words.

    A bar in a tag is written as &#124;.
    """
    from mtpipe.classes.tags import join_tags

    write_chunks(join_tags(TextFile(words, encoding), TextFile(tags, encoding), not tags_only))
