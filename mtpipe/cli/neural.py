"""mt-neural: train and use neural translation and language models."""

import re
from pathlib import Path
from typing import Any

import click

from mtpipe.cli.command import (
    INPUT,
    Decorator,
    encoding_option,
    group,
    threads_option,
    training_threads_option,
)
from mtpipe.files import TextFile, write_chunks
from mtpipe.neural.extra import require
from mtpipe.neural.settings import (
    ARCHITECTURES,
    FEATURE,
    MAX_LENGTH,
    RECURRENT,
    Budget,
    Recipe,
    Search,
    Shape,
    choose,
)
from mtpipe.progress import log

COUNT, SHARE = click.IntRange(1), click.FloatRange(0, 1, max_open=True)
MODEL = click.Path(exists=True, file_okay=False, path_type=Path)
_folder_option: Decorator = click.option(
    "-o",
    "--output",
    "folder",
    type=click.Path(file_okay=False, path_type=Path),
    required=True,
    help="The folder to write.",
)


@group(example="mt-neural train train.en train.de -o model\nmt-neural translate model < test.en")
def main() -> None:
    """Train and use neural translation and language models. Needs the neural extra.

    Text is tokenised, with a sentence on each line. A GPU is used if there is one.
    """


def _setting(name: str, kind: Any, help: str, metavar: str = "N") -> Decorator:
    default = (Shape._field_defaults | Recipe._field_defaults)[name]
    shown = f"{default}; {RECURRENT[name]} if recurrent" if name in RECURRENT else str(default)
    flag = "--" + name.replace("_", "-")
    return click.option(flag, type=kind, metavar=metavar, show_default=shown, help=help)


@main.command(
    example="mt-neural train train.en train.de --dev val.en --dev val.de --minutes 60 -o model\n"
    "mt-neural train train.de -o language-model"
)
@click.argument("texts", metavar="[SOURCE] TARGET", type=INPUT, nargs=-1, required=True)
@_folder_option
@click.option(
    "--dev",
    type=INPUT,
    multiple=True,
    help="Held-out text, once for each side. By default, up to 1,000 training lines.",
)
@click.option(
    "--architecture",
    type=click.Choice(ARCHITECTURES),
    show_default="transformer; gru for a language model",
)
@_setting("layers", COUNT, "Layers in the encoder, and in each block of the decoder.")
@_setting("width", COUNT, "Size of embeddings and states.")
@_setting("heads", COUNT, "A Transformer's attention heads.")
@_setting("feed_forward", COUNT, "Inner size of its feed-forward layers.")
@click.option("--attention/--no-attention", default=True, help="A GRU or LSTM can do without.")
@click.option("--reverse", is_flag=True, help="Without attention, read the source backwards.")
@_setting("subwords", click.IntRange(0, 1_000_000), "Most BPE pieces; 0 keeps words whole.")
@_setting("max_length", click.IntRange(1, MAX_LENGTH), "Leave out lines of more pieces.")
@_setting("batch_tokens", COUNT, "Pieces in a batch, padding included.")
@_setting(
    "learning_rate",
    click.FloatRange(0, 1, min_open=True),
    "At its peak; lower for a wider network.",
    "X",
)
@_setting("warm_up", COUNT, "Updates to the peak.")
@_setting("dropout", SHARE, "Lower from a million words on.", "X")
@_setting("label_smoothing", SHARE, "None for a language model.", "X")
@_setting("weight_decay", SHARE, "As in AdamW.", "X")
@_setting("checkpoint_every", COUNT, "Updates between checkpoints; more from a million words on.")
@_setting("average", COUNT, "Most checkpoints to average.")
@_setting("seed", click.IntRange(0, 2**32), "For the first weights, batches and dropout.")
@click.option(
    "--patience",
    type=COUNT,
    default=Budget().patience,
    help="Stop after this many checkpoints with no gain.",
)
@click.option("--updates", type=COUNT, help="Stop after this many, earlier runs included.")
@click.option("--minutes", type=click.FloatRange(0, min_open=True), help="Likewise.")
@click.option("--replace", is_flag=True, help="Set the folder's run aside if it cannot be resumed.")
@encoding_option
@training_threads_option
def train(
    texts: tuple[str, ...],
    folder: Path,
    dev: tuple[str, ...],
    replace: bool,
    encoding: str,
    threads: int,
    **given: Any,
) -> None:
    """Train a translation model, or with TARGET alone a recurrent language model.

    Run the same command again to resume after a kill, or with a larger budget to train on.
    The folder always holds the best model so far, by dev BLEU or a language model's dev loss.
    """
    if len(texts) > 2 or len(dev) not in (0, len(texts)):
        raise click.UsageError("give a source and a target file, and --dev for each or for none")
    require("torch", "safetensors")
    from mtpipe.neural.corpus import hold_out, read_text
    from mtpipe.neural.training import train

    text = read_text([TextFile(path, encoding) for path in texts])
    words = sum(line.count(" ") + 1 for line in text.targets)
    shape, recipe, budget = choose(given, len(texts) == 1, words)
    sets = (text, read_text([TextFile(path, encoding) for path in dev])) if dev else hold_out(text)
    log.info("kept %s", train(*sets, folder, shape, recipe, budget, replace, threads))


@main.command(example="mt-neural translate model < test.en > test.de")
@click.argument("model", type=MODEL)
@click.argument("text", type=INPUT, default="-")
@click.option(
    "--beam", type=click.IntRange(1, 1000), default=Search().beam, help="Hypotheses to keep."
)
@click.option(
    "--length-penalty",
    type=click.FloatRange(0, 4),
    default=Search().length_penalty,
    help="Divide scores by the length to this power.",
)
@click.option("--n-best", type=click.IntRange(1, 1000), help="Write a list in Moses's format.")
@click.option("--links", is_flag=True, help="Add ||| and word links, from the attention.")
@encoding_option
@threads_option
def translate(
    model: Path,
    text: str,
    beam: int,
    length_penalty: float,
    n_best: int | None,
    links: bool,
    encoding: str,
    threads: int,
) -> None:
    """Translate with a trained or an exported model.

    A line that is longer than those it learnt from is translated in parts, and never cut.
    """
    from mtpipe.neural.loading import load_translator
    from mtpipe.neural.output import translate_file

    if links and n_best:
        raise click.UsageError("--links and --n-best exclude each other")
    translator = load_translator(model, threads)
    if links and not translator.card.shape.attention:
        raise click.UsageError("--links needs a model with attention")
    search = Search(max(beam, n_best or 1), n_best or 1, length_penalty, links)
    write_chunks(
        translate_file(translator, TextFile(text, encoding), search, bool(n_best), threads)
    )


@main.command(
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
    from mtpipe.neural.model import load_model

    alone = not read_card(model).shape.encoder and not phrase_table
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
    loaded = load_model(model, language_model=alone)
    if phrase_table:
        write_chunks(rescoring.score_table(loaded, TextFile(phrase_table, encoding), threads))
    elif n_best:
        source, lists = files[0] if files else None, TextFile(n_best, encoding)
        write_chunks(rescoring.score_n_best(loaded, source, lists, name, threads))
    else:
        write_chunks(rescoring.score_files(loaded, files, threads))


@main.command(example="mt-neural sample language-model -n 5 --prefix 'ein hund'")
@click.argument("model", type=MODEL)
@click.option("-n", "--count", type=COUNT, default=10, help="Sentences to draw.")
@click.option("--prefix", default="", help="Words that each begins with.")
@click.option(
    "--temperature", type=click.FloatRange(0.01, 100), default=1.0, help="Lower is more cautious."
)
@click.option("--seed", type=click.IntRange(0, 2**32), default=1)
def sample(model: Path, count: int, prefix: str, temperature: float, seed: int) -> None:
    """Draw sentences from a language model."""
    require("torch", "safetensors")
    from mtpipe.neural.model import load_model
    from mtpipe.neural.sampling import sample

    if re.search("[\ud800-\udfff]", prefix):
        raise click.BadParameter("it is not valid UTF-8", param_hint="--prefix")
    write_chunks(sample(load_model(model, language_model=True), prefix, count, temperature, seed))


@main.command(example="mt-neural export model -o fast\nmt-neural translate fast")
@click.argument("model", type=MODEL)
@click.argument("texts", metavar="[SOURCE TARGET]", type=INPUT, nargs=-1)
@_folder_option
@click.option("--weights", type=click.Choice(["int8", "float32"]), default="int8")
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
    text = read_text([TextFile(path, encoding) for path in texts]) if texts else None
    export(loaded, text, folder, weights, threads)
