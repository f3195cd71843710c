import re
from pathlib import Path

import click

from mtpipe.cli.command import (
    INPUT,
    command,
    encoding_option,
    threads_option,
)
from mtpipe.cli.neural.options import MODEL
from mtpipe.extra import require
from mtpipe.files import TextFile, write_chunks
from mtpipe.neural.settings import (
    FEATURE,
)


@command(
    example="mt-neural score model test.en test.de > scores\n"
    "mt-neural score model dev.en --n-best dev.list > rescored.list\n"
    "mt-neural score model --phrase-table phrase-table.gz | gzip > wider-table.gz"
)
@click.argument("model", type=MODEL)
@click.argument("texts", metavar="[SOURCE] [TARGET]", type=INPUT, nargs=-1)
@click.option(
    "--n-best", type=INPUT, help="In place of TARGET: print this list with the score as a feature."
)
@click.option("--name", default=FEATURE, help="That feature's name.")
@click.option(
    "--phrase-table",
    type=INPUT,
    help="In place of both: print this table with one more score, a probability.",
)
@encoding_option
@threads_option
def score(
    model: Path,
    texts: tuple[str, ...],
    n_best: str | None,
    name: str,
    phrase_table: str | None,
    encoding: str,
    threads: int,
) -> None:
    """Print the natural log probability of each TARGET line, given its SOURCE line.

    A language model takes no SOURCE. The perplexity for each piece goes to stderr.
    """
    require("torch", "safetensors")
    from mtpipe.formats.rerank_weights import TOTAL
    from mtpipe.neural import rescoring
    from mtpipe.neural.card import read_card
    from mtpipe.neural.model import load_weights

    card = read_card(model)
    alone = not card.shape.encoder and not phrase_table
    needed = [] if phrase_table else ["SOURCE"] * (not alone) + ["TARGET"] * (not n_best)
    files = [
        TextFile(path, encoding) for path in texts or ["-"] * (len(needed) == 1 and n_best != "-")
    ]
    if len(files) != len(needed) or (n_best and phrase_table):
        raise click.UsageError(
            f"this model and these options take {' and '.join(needed) or 'no text'}"
        )
    if not re.fullmatch(r"[^\s=|#]+", name) or name == TOTAL:
        raise click.BadParameter(
            f"it cannot be {TOTAL}, or hold spaces, =, | or #", param_hint="--name"
        )
    loaded = load_weights(card, model, language_model=alone)
    if phrase_table:
        write_chunks(rescoring.score_table(loaded, TextFile(phrase_table, encoding), threads))
    elif n_best:
        source, lists = files[0] if files else None, TextFile(n_best, encoding)
        write_chunks(rescoring.score_n_best(loaded, source, lists, name, threads))
    else:
        write_chunks(rescoring.score_files(loaded, files, threads))
