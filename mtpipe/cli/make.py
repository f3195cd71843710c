import sys
from pathlib import Path
from typing import Any

import click
from click.shell_completion import CompletionItem

from mtpipe.building.settings import SETTINGS
from mtpipe.cli.command import Command
from mtpipe.cli.completion import completion_option
from mtpipe.interrupts import die

TARGETS = {
    "prepare": "Import, hold out, tokenise, truecase and clean the corpora.",
    "align": "Align the words.",
    "phrases": "Build the phrase and reordering tables.",
    "lm": "Build the language models.",
    "text-models": "Write the tables as Moses's text, and the language models as ARPA files.",
    "tune": "Tune the weights on DEV.",
    "system": "Assemble WORK/system, for mt-translate.",
    "translate": "Translate TEST.",
    "score": "Score that translation.",
    "report": "Write WORK/report.html.",
    "all": "The system, and its score on TEST. The default.",
}


class MakeCommand(Command):
    """Leaves the options to make, for which -q asks a question."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        next(option for option in self.params if option.name == "quiet").opts = ["--quiet"]

    def parse_args(self, context: click.Context, arguments: list[str]) -> list[str]:
        if arguments and arguments[0].startswith(("--completion", "--compare")):
            return super().parse_args(context, arguments)
        ours = [argument for argument in arguments if argument in ("-h", "--help", "--version")]
        return super().parse_args(context, ours or ["--", *arguments])

    def format_options(self, context: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Targets"):
            formatter.write_dl(list(TARGETS.items()))
        with formatter.section("Settings"):
            formatter.write_dl([(f"{n}={s.default}", s.help) for n, s in SETTINGS.items()])
        super().format_options(context, formatter)


def _complete(context: click.Context, _: click.Parameter, start: str) -> list[CompletionItem]:
    before = context.params["arguments"] or [""]
    if "=" in start or before[-1] in ("=", *SETTINGS):  # bash splits words at =
        return [CompletionItem(start, type="file")]
    words = [*TARGETS, *(f"{name}=" for name in SETTINGS)]
    return [CompletionItem(word) for word in words if word.startswith(start)]


@click.command(
    cls=MakeCommand,
    example="mt-make -j2 SRC=de TGT=en TRAIN=data/train DEV=data/dev TEST=data/test\n"
    "mt-make --compare work/*",
)
@click.argument(
    "arguments", nargs=-1, metavar="[NAME=VALUE]... [TARGET]...", shell_complete=_complete
)
@click.option(
    "--compare",
    is_flag=True,
    help="Build nothing, but list the scores and differing settings of the WORK folders after it.",
)
@completion_option
@click.pass_context
def main(context: click.Context, arguments: tuple[str, ...], compare: bool) -> None:
    """Build a translation system from parallel text, memories or documents, with GNU Make.

    Run it again after changing a setting or an input, and only what depends on that is rebuilt.
    Make's own options, such as -j, -n, -q and -k, are passed on.
    """
    from mtpipe.building.build import build
    from mtpipe.building.invocation import read_invocation

    if compare:
        return _compare(arguments)
    status = build(read_invocation(arguments))
    if status < 0:
        die(-status)
    context.exit(status)


def _compare(folders: tuple[str, ...]) -> None:
    from mtpipe.building.comparison import aligned, compare
    from mtpipe.files import join_lines, write_chunks

    if not folders:
        raise click.UsageError("--compare needs the WORK folders of some builds")
    rows = compare([*map(Path, folders)])
    write_chunks([join_lines(aligned(rows) if sys.stdout.isatty() else map("\t".join, rows))])
