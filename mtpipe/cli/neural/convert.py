from pathlib import Path

import click

from mtpipe.cli.command import command
from mtpipe.cli.neural.options import MODEL, base_options, folder_option, weights_option
from mtpipe.extra import require


@command(example="mt-neural convert google-t5/t5-small -s en -t de --adapters adapters -o network")
@base_options
@folder_option
@click.option("--adapters", type=MODEL, help="A folder from mt-neural adapt, to merge in.")
@weights_option
def convert(
    base: str,
    source: str,
    target: str,
    prompt: str,
    folder: Path,
    adapters: Path | None,
    weights: str,
) -> None:
    """Convert a pretrained model for CTranslate2, as mt-make RECIPE=pretrained does.

    BASE is a folder, or a name on the Hugging Face Hub.
    """
    require("ctranslate2")
    from mtpipe.neural.pretrained.base import Base
    from mtpipe.neural.pretrained.converting import convert

    convert(Base(base, (source, target), prompt), adapters, folder, weights)
