from pathlib import Path
from typing import Any

import click

from mtpipe.cli.command import INPUT, command, encoding_option, training_threads_option
from mtpipe.cli.neural.options import COUNT, SEED, base_options, folder_option
from mtpipe.extra import require
from mtpipe.files import TextFile
from mtpipe.neural.settings import ADAPTING, ADAPTING_BUDGET, Budget
from mtpipe.progress import log


@command(example="mt-neural adapt google-t5/t5-small -s en -t de raw.en raw.de -o adapters")
@base_options
@click.argument("texts", metavar="SOURCE TARGET", type=INPUT, nargs=2)
@folder_option
@click.option("--dev", type=INPUT, multiple=True, help="Held-out text, once for each side.")
@click.option(
    "--minutes",
    type=click.FloatRange(0, min_open=True),
    default=ADAPTING_BUDGET.minutes,
    help="Stop after this many, earlier runs included. Waiting for a busy core does not count.",
)
@click.option("--updates", type=COUNT, help="Stop after this many, earlier runs included.")
@click.option(
    "--patience",
    type=COUNT,
    default=ADAPTING_BUDGET.patience,
    help="Stop after this many checkpoints with no gain.",
)
@click.option("--batch-tokens", type=COUNT, default=ADAPTING.batch_tokens, help="With padding.")
@click.option(
    "--learning-rate",
    type=click.FloatRange(0, 1, min_open=True),
    default=ADAPTING.learning_rate,
    help="At its peak.",
)
@click.option("--checkpoint-every", type=COUNT, default=ADAPTING.checkpoint_every, help="Updates.")
@click.option("--seed", type=SEED, default=ADAPTING.seed, help="For first weights and batches.")
@click.option("--replace", is_flag=True, help="Set the folder's run aside if it cannot be resumed.")
@encoding_option
@training_threads_option
def adapt(
    base: str,
    source: str,
    target: str,
    prompt: str,
    texts: tuple[str, str],
    folder: Path,
    dev: tuple[str, ...],
    replace: bool,
    encoding: str,
    threads: int,
    **given: Any,
) -> None:
    """Adapt a pretrained model to raw parallel text, on a CPU.

    BASE is a folder, or a name on the Hugging Face Hub. The output holds the changes with the best
    dev loss so far, for mt-neural convert. Run the same command again to resume.
    """
    if len(dev) not in (0, 2):
        raise click.UsageError("give --dev for each side or for none")
    require("torch", "safetensors")
    from mtpipe.neural.corpus import hold_out, read_text
    from mtpipe.neural.pretrained.adapting import adapt
    from mtpipe.neural.pretrained.base import Base

    budget = Budget(*(given.pop(name) for name in Budget._fields))
    text = read_text([TextFile(path, encoding) for path in texts])
    sets = (text, read_text([TextFile(path, encoding) for path in dev])) if dev else hold_out(text)
    model, recipe = Base(base, (source, target), prompt), ADAPTING._replace(**given)
    log.info("kept %s", adapt(model, *sets, folder, recipe, budget, replace, threads))
