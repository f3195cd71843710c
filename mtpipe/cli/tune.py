import shlex
from typing import Any

import click

from mtpipe.cli.command import INPUT, command, encoding_option, threads_option
from mtpipe.cli.paths import Output
from mtpipe.cli.scoring import language_option
from mtpipe.files import TextFile, join_lines, write_chunks
from mtpipe.tuning.settings import EFFORT, METHODS, METRICS, TuneSettings

DEFAULTS = TuneSettings()


@command(
    example="mt-tune -f moses.ini dev.de dev.en > tuned.ini\n"
    "mt-tune --rerank dev.list dev.en > weights"
)
@click.option("-f", "--config", "ini", metavar="MOSES.INI", type=INPUT)
@click.argument("texts", metavar="[SOURCE] REFERENCE...", type=INPUT, nargs=-1, required=True)
@click.option(
    "--rerank",
    metavar="LIST",
    type=INPUT,
    help="In place of MOSES.INI and SOURCE: tune on this n-best list, for mt-rerank.",
)
@click.option(
    "--metric",
    type=click.Choice(list(METRICS)),
    default=DEFAULTS.metric,
    help="The score to raise. both is the mean of the two, which suits small corpora.",
)
@click.option(
    "--method",
    type=click.Choice(METHODS),
    default=DEFAULTS.method,
    help="Minimum risk, batch MIRA or MERT. The first is the steadiest.",
)
@click.option(
    "--rounds", type=click.IntRange(1), default=DEFAULTS.rounds, help="Stop after this many."
)
@click.option(
    "--n-best", type=click.IntRange(2, 10_000), default=DEFAULTS.n_best, help="Size of the lists."
)
@click.option(
    "--restarts",
    type=click.IntRange(0, 1000),
    default=DEFAULTS.restarts,
    help="MERT's random starts.",
)
@click.option(
    "--seed", type=click.IntRange(0), default=DEFAULTS.seed, help="For its random choices."
)
@language_option
@click.option("--decoder-flags", default="", metavar="FLAGS", help="As for mt-decode: '-dl 4'.")
@click.option("--curve", type=Output(), help="Write each round's dev score here, as TSV.")
@threads_option
@encoding_option
def main(
    ini: str | None,
    texts: tuple[str, ...],
    rerank: str | None,
    decoder_flags: str,
    curve: str | None,
    threads: int,
    encoding: str,
    **chosen: Any,
) -> None:
    """Tune a model's weights for BLEU or chrF on a tokenised dev set.

    Prints MOSES.INI with the new weights. Its paths stay as they are, so save the result beside it.
    """
    if bool(ini) == bool(rerank) or (ini and len(texts) < 2):
        raise click.UsageError("give -f MOSES.INI SOURCE REFERENCE, or --rerank LIST REFERENCE")
    from mtpipe.decoder.decoder import Decoder
    from mtpipe.decoder.settings import parse_arguments
    from mtpipe.formats.moses_ini import weight_lines
    from mtpipe.tuning.dev_set import read_dev_set
    from mtpipe.tuning.rerank import tune_lists
    from mtpipe.tuning.tune import Tuner, curve_lines

    files, settings = [TextFile(path, encoding) for path in texts], TuneSettings(**chosen)
    if not ini:
        found = tune_lists(TextFile(rerank or "-", encoding), files, settings, threads)
        return write_chunks([join_lines(weight_lines(found))])
    try:
        flags = parse_arguments(shlex.split(decoder_flags))
    except ValueError as error:
        raise click.BadParameter(str(error), param_hint="--decoder-flags") from None
    usual = {"threads": threads, "effort": EFFORT, "report_all_factors": False}
    decoder = Decoder.load(ini, **(usual | flags))
    if decoder.settings.constraint:
        raise click.UsageError("forced decoding leaves nothing to tune; do without it")
    lattices = decoder.inputs.sentences(files[0]) if decoder.settings.needs_lattices else None
    tuner = Tuner(decoder, read_dev_set(files[0], files[1:], lattices), settings)
    tuned = tuner.tune()
    if curve:
        write_chunks([join_lines(curve_lines(tuner.rounds, tuned, settings.metric))], curve)
    weights = decoder.config.named(tuned.weights.tolist())
    write_chunks([join_lines(decoder.config.ini.with_weights(weights))])
