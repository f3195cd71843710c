"""Slips in a command's file arguments, caught before any work is done or any file is lost."""

import os
from collections.abc import Iterator

import click

from mtpipe.errors import UserError


class Output(click.Path):
    """A file to write. Of the inputs, it may be only the parameter that `replaces` names."""

    def __init__(self, replaces: str | None = None) -> None:
        super().__init__(dir_okay=False, allow_dash=True)
        self.replaces = replaces


def check_paths(context: click.Context) -> None:
    given = list(_given_paths(context))
    inputs = [(name, path) for name, kind, path in given if kind.exists]
    if [path for _, path in inputs].count("-") > 1:
        raise click.UsageError("only one input can be - (stdin); give the others as files")
    written = set()
    for _, kind, path in given:
        if not isinstance(kind, Output) or path == os.devnull:
            continue
        place = path if path == "-" else os.path.realpath(path)
        if place in written:
            raise click.UsageError(f"two outputs are the same file, {path}")
        written.add(place)
        if not os.path.isdir(os.path.dirname(path) or "."):
            raise UserError("its folder does not exist; create that first", path)
        refuse_inputs(path, [source for name, source in inputs if name != kind.replaces])


def refuse_inputs(output: str, inputs: list[str]) -> None:
    if output != "-" and os.path.isfile(output):
        for path in inputs:
            if os.path.samestat(os.stat(output), os.stat(0 if path == "-" else path)):
                raise click.UsageError(f"{output} is an input; write to another file")


def _given_paths(context: click.Context) -> Iterator[tuple[str | None, click.Path, str]]:
    for parameter in context.command.params:
        value = context.params.get(parameter.name or "")
        if isinstance(parameter.type, click.Path) and value is not None:
            for path in value if isinstance(value, tuple) else [value]:
                yield parameter.name, parameter.type, os.fspath(path)
