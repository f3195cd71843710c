"""What the subcommands share."""

from pathlib import Path

import click

from mtpipe.cli.command import Decorator

COUNT, SEED = click.IntRange(1), click.IntRange(0, 2**32)
MODEL = click.Path(exists=True, file_okay=False, path_type=Path)
folder_option: Decorator = click.option(
    "-o",
    "--output",
    "folder",
    type=click.Path(file_okay=False, path_type=Path),
    required=True,
    help="The folder to write.",
)
