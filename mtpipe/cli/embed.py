"""mt-embed: vectors for words and sentences."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import click

from mtpipe.cli.command import (
    INPUT,
    Decorator,
    encoding_option,
    group,
    threads_option,
    training_threads_option,
)
from mtpipe.cli.filtering import text_files, texts_argument
from mtpipe.cli.paths import Output
from mtpipe.errors import UserError
from mtpipe.extra import require
from mtpipe.files import TextFile, join_lines, write_chunks
from mtpipe.progress import log

COUNT = click.IntRange(1, 100_000)
_count_option: Decorator = click.option(
    "-n", "--count", type=COUNT, default=10, help="Answers to give."
)


@group(example="mt-embed words train.en > vectors.txt\nmt-embed neighbours vectors.txt dog")
def main() -> None:
    """Make vectors for words or sentences, and explore them.

    Files are in word2vec's text format. Making them needs the neural extra.
    """


@main.command(example="mt-embed words --method cbow train.en > vectors.txt")
@texts_argument
@click.option("--method", type=click.Choice(["skip-gram", "cbow"]), default="skip-gram")
@click.option("--size", type=click.IntRange(1, 10_000), default=100, help="Numbers in a vector.")
@click.option(
    "--window", type=click.IntRange(1, 1000), default=5, help="Words of context on each side."
)
@click.option("--min-count", type=COUNT, default=5, help="Leave out rarer words.")
@click.option("--epochs", type=COUNT, show_default="5, or up to 50 for a small text")
@click.option(
    "--seed", type=click.IntRange(0, 2**32 - 1), default=1, help="Repeats a run on one thread."
)
@encoding_option
@training_threads_option
def words(texts: tuple[str, ...], encoding: str, threads: int, **settings: Any) -> None:
    """Learn word vectors from tokenised text."""
    require("gensim")
    from mtpipe.embeddings.words import Settings, train
    from mtpipe.formats.vectors import format_vectors
    from mtpipe.text.filters import read_all

    vectors = train(read_all(text_files(texts, encoding)), Settings(**settings), threads)
    write_chunks(format_vectors(vectors))
    log.info(f"{len(vectors.keys):,} words")


@main.command(example="mt-embed sentences model test.en > sentences.txt")
@click.argument("model", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("text", type=INPUT, default="-")
@encoding_option
@threads_option
def sentences(model: Path, text: str, encoding: str, threads: int) -> None:
    """Encode each line of tokenised source text with a model from mt-neural train.

    A vector's key is its sentence, with _ for spaces.
    """
    require("torch", "safetensors")
    from mtpipe.formats.vectors import format_vectors
    from mtpipe.neural.model import load_model
    from mtpipe.neural.sentence_vectors import sentence_vectors

    vectors = sentence_vectors(load_model(model), TextFile(text, encoding), threads)
    write_chunks(format_vectors(vectors))


@main.command(example="mt-embed neighbours vectors.txt dog guitar")
@click.argument("vectors", type=INPUT)
@click.argument("keys", metavar="[KEY]...", nargs=-1)
@_count_option
@encoding_option
def neighbours(vectors: str, keys: tuple[str, ...], count: int, encoding: str) -> None:
    """List the nearest words or sentences to each KEY, or to each line of stdin.

    Writes a line for each: the nearest and their cosines, between tabs.
    """
    queries = ([key] for key in keys or _stdin(vectors, encoding))
    write_chunks(_answers(TextFile(vectors, encoding), queries, [1], count))


@main.command(example="mt-embed analogy vectors.txt man woman boy")
@click.argument("vectors", type=INPUT)
@click.argument("words", metavar="[A B C]", nargs=-1)
@_count_option
@encoding_option
def analogy(vectors: str, words: tuple[str, ...], count: int, encoding: str) -> None:
    """A is to B as C is to what? Without words, reads three from each line of stdin."""
    queries = [list(words)] if words else (line.split() for line in _stdin(vectors, encoding))
    write_chunks(_answers(TextFile(vectors, encoding), queries, [-1, 1, 1], count))


def _stdin(vectors: str, encoding: str) -> Iterator[str]:
    if vectors == "-":
        raise click.UsageError("the vectors are on stdin, so give the words as arguments")
    return TextFile("-", encoding).lines()


def _answers(
    file: TextFile, queries: Iterable[list[str]], signs: list[int], count: int
) -> Iterator[bytes]:
    from mtpipe.embeddings.space import Space
    from mtpipe.formats.vectors import read_vectors

    space = Space(read_vectors(file))
    for query in queries:
        if query and len(query) != len(signs):
            raise UserError(f"{' '.join(query)} is not three words; give A B C")
        if unknown := [word for word in query if word and space.row(word) is None]:
            log.warning("no vector for %s", ", ".join(unknown))
        found = space.nearest(query, signs, count) if query else []
        yield join_lines(["\t".join(f"{key}\t{cosine:.3f}" for key, cosine in found)])


@main.command(example="mt-embed plot vectors.txt red green blue dog cat horse -o words.svg")
@click.argument("vectors", type=INPUT)
@click.argument("keys", metavar="[KEY]...", nargs=-1)
@click.option(
    "-n",
    "--count",
    type=click.IntRange(1, 5000),
    default=150,
    help="Without KEY, plot the first so many.",
)
@click.option("-o", "--output", type=Output(), required=True, help="An .svg, .png or .pdf file.")
@encoding_option
def plot(vectors: str, keys: tuple[str, ...], count: int, output: str, encoding: str) -> None:
    """Draw words or sentences on the plane in which they differ most."""
    from mtpipe.embeddings.plot import plot
    from mtpipe.embeddings.space import Space
    from mtpipe.formats.vectors import read_vectors

    form = "svg" if output == "-" else Path(output).suffix[1:].lower()
    if form not in ("svg", "png", "pdf"):
        raise click.BadParameter("its name must end in .svg, .png or .pdf", param_hint="--output")
    space = Space(read_vectors(TextFile(vectors, encoding), None if keys else count))
    if unknown := [key for key in keys if space.row(key) is None]:
        raise UserError(f"has no vector for {', '.join(unknown)}; leave that out", vectors)
    rows = [space.row(key) or 0 for key in keys] or list(range(len(space.keys)))
    write_chunks([plot([space.keys[row] for row in rows], space.units[rows], form)], output)
