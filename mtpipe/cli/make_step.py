"""The steps of a build that no other command does. They run in the work folder."""

import os
from itertools import chain
from pathlib import Path

import click

from mtpipe.building.work_folder import saved_settings
from mtpipe.cli.command import Group, memory_option, threads_option
from mtpipe.files import Block, TextFile, join_lines, write_chunks
from mtpipe.progress import log

_boundaries_option = click.option("--boundaries", is_flag=True)


@click.group(cls=Group, example="python -m mtpipe mt-make-step overlap de dev", hidden=True)
def main() -> None:
    """Steps for mt-make's own use."""


@main.command(example="")
@click.argument("encoding")
@click.argument("paths", nargs=-1)
@click.option("--repair", is_flag=True)
@_boundaries_option
def gather(encoding: str, paths: tuple[str, ...], repair: bool, boundaries: bool) -> None:
    """Join texts, perhaps with an empty line between them, and perhaps repair their mojibake."""
    texts = (text.blocks() for text in _texts(paths, encoding))
    gap = [Block(b"\n", 1)] * boundaries
    blocks = (block for n, own in enumerate(texts) for block in chain(gap if n else (), own))
    if repair:
        from mtpipe.text.mojibake import repair_blocks

        blocks = (block for (block,) in repair_blocks(zip(blocks)))
    write_chunks(block.data for block in blocks)


def _texts(paths: tuple[str, ...], encoding: str) -> list[TextFile]:
    """The user's come by absolute paths; the others were imported, and are UTF-8."""
    return [TextFile(path, encoding if os.path.isabs(path) else "utf-8") for path in paths]


@main.command(example="")
@click.argument("setting")
@click.argument("encoding")
@click.argument("paths", nargs=-1)
@_boundaries_option
def parts(setting: str, encoding: str, paths: tuple[str, ...], boundaries: bool) -> None:
    """Write how many lines each of a SETTING's texts has."""
    from mtpipe.building.parts import count_parts
    from mtpipe.formats.mixture import write_mixture

    write_mixture(count_parts(setting, _texts(paths, encoding), boundaries))


@main.command(example="")
@click.option("--tuned", is_flag=True)
def reverse(tuned: bool) -> None:
    """Build the system that back-translates."""
    from mtpipe.building.reverse import reverse_arguments
    from mtpipe.cli.make import main as make

    _run(make, reverse_arguments(saved_settings(Path()), tuned))


def _run(command: click.Command, arguments: list[str]) -> None:
    with command.make_context(command.name, arguments) as context:
        command.invoke(context)


@main.command(example="")
@click.argument("avoided", nargs=-1)
def join(avoided: tuple[str, ...]) -> None:
    """Make texts/train of all the corpora, with no back-translation of the AVOIDED sets."""
    from mtpipe.building.parts import join

    join(saved_settings(Path()), avoided)


@main.command(example="")
@click.argument("counts")
@click.argument("flags", nargs=-1)
def clean(counts: str, flags: tuple[str, ...]) -> None:
    """Run mt-clean with the FLAGS on each corpus, and write each as often as COUNTS says."""
    from mtpipe.building.parts import DICTIONARY, clean_each
    from mtpipe.cli.clean import main as mt_clean

    settings = saved_settings(Path())
    for_words = "--duplicates", "--max-words", settings["MAX_WORDS"]

    def clean(name: str, files: list[str]) -> None:
        log.info("cleaning %s", name)
        _run(mt_clean, [*(for_words if name == DICTIONARY else flags), *files])

    languages = [settings["SRC"], settings["TGT"]]
    clean_each(languages, [*map(int, counts.split())], clean, "--boundaries" in flags)


@main.command(example="")
def spare() -> None:
    """Write the targets that cleaning dropped only for their length."""
    from mtpipe.building.parts import spare_targets

    write_chunks(spare_targets())


@main.command(example="")
@click.option("--several", is_flag=True)
@click.option("--mono", is_flag=True)
@memory_option
@threads_option
def weigh(several: bool, mono: bool, memory: int, threads: int) -> None:
    """Learn the corpora's weights from the dev set."""
    from mtpipe.building.weights import learn_weights

    learn_weights(saved_settings(Path())["TGT"], several, mono, memory, threads)


@main.command("hold-out", example="")
@click.argument("languages", nargs=2)
@click.argument("most", type=int)
@click.argument("held")
@click.argument("given")
@click.option("--several", is_flag=True)
@_boundaries_option
def hold_out(
    languages: tuple[str, str], most: int, held: str, given: str, several: bool, boundaries: bool
) -> None:
    """Cut texts/all into the HELD sets and the rest, which also avoids the GIVEN sets."""
    from mtpipe.building.held_out import split

    summary = split([*languages], most, held.split(), given.split(), several, boundaries)
    write_chunks([join_lines([f"mt-make: {summary}"])])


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
@threads_option
@click.argument("ini", type=Path)
@click.argument("parts", nargs=-1, type=Path)
def candidates(threads: int, ini: Path, parts: tuple[Path, ...]) -> None:
    """Write a hybrid's n-best list for the dev set."""
    from mtpipe.building.hybrid import dev_list

    write_chunks(dev_list(saved_settings(Path()), ini, parts, threads))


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
