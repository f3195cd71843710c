"""mt-characters: the steps that a character-level system does its own way."""

import click

from mtpipe.cli.command import INPUT, encoding_option, group, threads_option
from mtpipe.cli.filtering import files_argument, run_filter
from mtpipe.files import TextFile, write_chunks


@group(example="mt-characters split < text | mt-decode -f moses.ini | mt-characters join")
def main() -> None:
    """Split text into characters, link them, and join them again.

    mt-make RECIPE=characters runs these steps for you.
    """


@main.command(example="mt-characters split raw.cs > train.cs")
@files_argument
@encoding_option
def split(files: tuple[str, ...], encoding: str) -> None:
    """Write a token for each character of raw text, with U+2581 for a space."""
    from mtpipe.characters import symbols

    run_filter(symbols.split, files, encoding, threads=1)


@main.command(example="mt-characters join < output.cs")
@files_argument
@encoding_option
def join(files: tuple[str, ...], encoding: str) -> None:
    """Undo split."""
    from mtpipe.characters import symbols

    run_filter(symbols.join, files, encoding, threads=1)


@main.command(example="mt-characters align train.plain train.cs > train.links")
@click.argument("source", type=INPUT)
@click.argument("target", type=INPUT)
@encoding_option
@threads_option
def align(source: str, target: str, encoding: str, threads: int) -> None:
    """Link the characters of two split, line-parallel texts, in order and one to one.

    The costs of the edits are learned from the texts, which may be in different scripts.
    """
    from mtpipe.characters import aligner
    from mtpipe.formats.links import format_links

    links = aligner.align(TextFile(source, encoding), TextFile(target, encoding), threads)
    write_chunks(map(format_links, links))
