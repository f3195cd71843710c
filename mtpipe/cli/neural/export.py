from pathlib import Path

import click

from mtpipe.cli.command import (
    INPUT,
    command,
    encoding_option,
    threads_option,
)
from mtpipe.cli.neural.options import MODEL, folder_option, weights_option
from mtpipe.extra import require
from mtpipe.files import TextFile


@command(example="mt-neural export model -o fast\nmt-neural translate fast")
@click.argument("model", type=MODEL)
@click.argument("texts", metavar="[SOURCE TARGET]", type=INPUT, nargs=-1)
@folder_option
@weights_option
@encoding_option
@threads_option
def export(
    model: Path, texts: tuple[str, ...], folder: Path, weights: str, encoding: str, threads: int
) -> None:
    """Convert a Transformer for CTranslate2, which translates faster.

    Given the training text, it aligns that to shortlist the pieces that each source piece needs.
    That pays for single lines and large vocabularies.
    """
    if len(texts) not in (0, 2):
        raise click.UsageError("give both sides of the training text, or neither")
    require("torch", "safetensors", "ctranslate2")
    from mtpipe.neural.corpus import read_text
    from mtpipe.neural.export import export
    from mtpipe.neural.model import load_model

    loaded = load_model(model)
    factors = [len(loaded.card.vocabulary.factors)]
    text = read_text([TextFile(path, encoding) for path in texts], factors) if texts else None
    export(loaded, text, folder, weights, threads)
