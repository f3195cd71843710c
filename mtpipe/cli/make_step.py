"""The steps of a build that no other command does. They run in the work folder."""

import os
from pathlib import Path

import click

from mtpipe.building.work_folder import saved_settings
from mtpipe.cli.command import Group, threads_option
from mtpipe.files import TextFile, join_lines, write_chunks


@click.group(cls=Group, example="python -m mtpipe mt-make-step overlap de dev", hidden=True)
def main() -> None:
    """Steps for mt-make's own use."""


@main.command(example="")
@click.argument("encoding")
@click.argument("paths", nargs=-1)
def gather(encoding: str, paths: tuple[str, ...]) -> None:
    """Join texts. The user's come by absolute paths; the others were imported, and are UTF-8."""
    texts = [TextFile(path, encoding if os.path.isabs(path) else "utf-8") for path in paths]
    write_chunks(block.data for text in texts for block in text.blocks())


@main.command("hold-out", example="")
@click.argument("languages", nargs=2)
@click.argument("most", type=int)
@click.argument("held")
@click.argument("given")
def hold_out(languages: tuple[str, str], most: int, held: str, given: str) -> None:
    """Cut texts/all into the HELD sets and texts/train, which also avoids the GIVEN sets."""
    from mtpipe.building.held_out import split

    write_chunks(
        [join_lines(["mt-make: " + split([*languages], most, held.split(), given.split())])]
    )


@main.command(example="")
@click.argument("language")
@click.argument("parts", nargs=-1)
def overlap(language: str, parts: tuple[str, ...]) -> None:
    """Write a warning for each set that shares sentences with texts/train."""
    from mtpipe.building.held_out import overlap_warnings

    write_chunks([join_lines(overlap_warnings(language, [*parts]))])


@main.command(example="")
@click.argument("text")
def typography(text: str) -> None:
    """Write the habits of the target language, as its raw TEXT shows them."""
    from mtpipe.building.assembly import describe
    from mtpipe.system.spelling import tokenizer_of
    from mtpipe.text.habits import learn_habits

    description = describe(saved_settings(Path()))
    habits = learn_habits(TextFile(text), tokenizer_of(description, description.target).tokens)
    write_chunks([join_lines([habits.dumps()])])


@main.command(example="")
def ini() -> None:
    """Write the moses.ini that the settings call for, with its initial weights."""
    from mtpipe.building.features import initial_ini

    write_chunks([join_lines(initial_ini(saved_settings(Path()), Path("model")))])


@main.command(example="")
@click.option("--ini", type=Path)
@click.argument("parts", nargs=-1, type=Path)
def system(ini: Path | None, parts: tuple[Path, ...]) -> None:
    """Put the system folder together."""
    from mtpipe.building.assembly import assemble, by_name, describe

    assemble(describe(saved_settings(Path())), ini, by_name(parts))


@main.command(example="")
@click.argument("part")
def examples(part: str) -> None:
    """Write texts/PART as shown/PART, which is how a pretrained network will be shown it."""
    from mtpipe.building.pretrained import write_examples

    write_examples(saved_settings(Path()), part)


@main.command(example="")
@threads_option
@click.argument("phrases", nargs=-1, type=Path)
def choose(threads: int, phrases: tuple[Path, ...]) -> None:
    """Score the networks, the PHRASES and their combination, and say what to keep."""
    from mtpipe.building.choice import choose

    write_chunks([join_lines(choose(saved_settings(Path()), phrases, threads))])


@main.command("own-base", example="")
@click.argument("folder", type=Path)
def own_base(folder: Path) -> None:
    """Copy BASE, which is a network of ours, into FOLDER as a system."""
    from mtpipe.building.own_base import copy_base

    copy_base(saved_settings(Path()), folder)


@main.command("pretrained-system", example="")
@click.argument("phrases", nargs=-1, type=Path)
def pretrained_system(phrases: tuple[Path, ...]) -> None:
    """Put the system folder together from the parts that were chosen."""
    from mtpipe.building.pretrained import assemble_chosen

    assemble_chosen(saved_settings(Path()), phrases)


@main.command(example="")
@click.argument("count", type=int)
@click.argument("folder", type=Path)
@click.argument("texts", nargs=-1, type=Path)
def cut(count: int, folder: Path, texts: tuple[Path, ...]) -> None:
    """Cut each text into FOLDER/1.NAME and so on, with equal numbers of lines."""
    from mtpipe.building.pieces import cut_lines

    for text in texts:
        cut_lines(text, [folder / f"{number + 1}.{text.name}" for number in range(count)])
