"""mt-neural: a module for each subcommand."""

from mtpipe.cli.command import group
from mtpipe.cli.neural import adapt, convert, export, sample, score, train, translate


@group(example="mt-neural train train.en train.de -o model\nmt-neural translate model < test.en")
def main() -> None:
    """Train and use neural translation and language models. Needs the neural extra.

    Text is tokenised, with a sentence on each line. A GPU is used if there is one.
    """


for subcommand in (
    train.train,
    translate.translate,
    score.score,
    sample.sample,
    export.export,
    adapt.adapt,
    convert.convert,
):
    main.add_command(subcommand)
