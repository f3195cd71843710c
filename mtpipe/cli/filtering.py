"""What the text filters share on the command line."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import click

from mtpipe.cli.command import INPUT, Decorator
from mtpipe.text.language import base_language

if TYPE_CHECKING:
    from mtpipe.files import TextFile

_OR_STDIN: dict[str, Any] = {"nargs": -1, "type": INPUT, "callback": lambda c, p, v: v or ("-",)}
files_argument: Decorator = click.argument("files", metavar="[FILE]...", **_OR_STDIN)
texts_argument: Decorator = click.argument("texts", metavar="[TEXT]...", **_OR_STDIN)
language_option: Decorator = click.option(
    "-l", "--language", default="en", metavar="CODE", help="Such as de or pt-BR."
)
case_language_option: Decorator = click.option(
    "-l",
    "--language",
    default="",
    metavar="CODE",
    callback=lambda context, parameter, code: base_language(code),
    help="For a language whose capitals are special, such as tr.",
)


def text_files(paths: tuple[str, ...], encoding: str) -> list["TextFile"]:
    from mtpipe.files import TextFile

    return [TextFile(path, encoding) for path in paths]


def run_filter(
    function: Callable[[bytes], bytes], paths: tuple[str, ...], encoding: str, threads: int
) -> None:
    from mtpipe.files import write_chunks
    from mtpipe.text.filters import filtered

    write_chunks(filtered(function, text_files(paths, encoding), threads))
