"""What the subcommands share."""

from pathlib import Path
from typing import Any

import click

from mtpipe.cli.command import Decorator

COUNT, SEED = click.IntRange(1), click.IntRange(0, 2**32)
MODEL = click.Path(exists=True, file_okay=False, path_type=Path)
weights_option: Decorator = click.option(
    "--weights", type=click.Choice(["int8", "float32"]), default="int8"
)
folder_option: Decorator = click.option(
    "-o",
    "--output",
    "folder",
    type=click.Path(file_okay=False, path_type=Path),
    required=True,
    help="The folder to write.",
)


def base_options(function: Any) -> Any:
    """A pretrained model, and how it is to be asked."""
    for decorator in (
        click.option(
            "--prompt", default="", help="Text before each sentence, if the model does not say."
        ),
        click.option("-t", "--target", metavar="LANGUAGE", required=True, help="Such as de."),
        click.option("-s", "--source", metavar="LANGUAGE", required=True, help="Such as en."),
        click.argument("base"),
    ):
        function = decorator(function)
    return function
