"""The command reference. `make docs` writes it to docs/commands.md."""

import importlib
import pkgutil
from collections.abc import Iterator

import click

from mtpipe import cli

INTRODUCTION = """# Commands

This page is each command's `--help`, collected by `make docs`.
"""


def commands() -> dict[str, click.Command]:
    found = {}
    for module in pkgutil.iter_modules(cli.__path__):
        main = getattr(importlib.import_module(f"mtpipe.cli.{module.name}"), "main", None)
        if isinstance(main, click.Command) and not main.hidden:
            found["mt-" + module.name.rstrip("_").replace("_", "-")] = main
    return found


def reference() -> str:
    found = commands()
    contents = ", ".join(f"[{name}](#{name})" for name in found) + "\n"
    sections = (text for name in found for text in _sections(found[name], name, None))
    return "\n".join([INTRODUCTION, contents, *sections])


def _sections(command: click.Command, name: str, parent: click.Context | None) -> Iterator[str]:
    settings = command.context_settings
    context = click.Context(command, parent, name, terminal_width=100, **settings)
    heading = "###" if parent else "##"
    yield f"{heading} {context.command_path}\n\n```\n{command.get_help(context)}\n```\n"
    if isinstance(command, click.Group):
        for subname, subcommand in command.commands.items():
            yield from _sections(subcommand, subname, context)


if __name__ == "__main__":
    print(reference(), end="")
