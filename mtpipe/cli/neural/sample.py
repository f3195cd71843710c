import re
from pathlib import Path

import click

from mtpipe.cli.command import (
    command,
)
from mtpipe.cli.neural.options import COUNT, MODEL, SEED
from mtpipe.extra import require
from mtpipe.files import write_chunks


@command(example="mt-neural sample language-model -n 5 --prefix 'ein hund'")
@click.argument("model", type=MODEL)
@click.option("-n", "--count", type=COUNT, default=10, help="Sentences to draw.")
@click.option("--prefix", default="", help="Words that each begins with.")
@click.option(
    "--temperature", type=click.FloatRange(0.01, 100), default=1.0, help="Lower is more cautious."
)
@click.option("--seed", type=SEED, default=1)
def sample(model: Path, count: int, prefix: str, temperature: float, seed: int) -> None:
    """Draw sentences from a language model."""
    require("torch", "safetensors")
    from mtpipe.neural.model import load_model
    from mtpipe.neural.sampling import sample

    if re.search("[\ud800-\udfff]", prefix):
        raise click.BadParameter("it is not valid UTF-8", param_hint="--prefix")
    write_chunks(sample(load_model(model, language_model=True), prefix, count, temperature, seed))
