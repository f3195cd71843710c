import logging
from pathlib import Path

import click
from click.shell_completion import CompletionItem

from mtpipe.cli.command import Command, encoding_option
from mtpipe.decoder.settings import FLAGS, parse_arguments, read_ini
from mtpipe.files import TextFile, join_lines, write_chunks
from mtpipe.formats.moses_ini import weight_lines
from mtpipe.progress import log


class MosesCommand(Command):
    """Leaves Moses's flags alone: click would read -threads as -t -h -r and so on."""

    def parse_args(self, context: click.Context, arguments: list[str]) -> list[str]:
        options = {name: p for p in self.get_params(context) for name in p.opts if name[0] == "-"}
        ours, others, rest = [], [], iter(arguments)
        for argument in rest:
            if (option := options.get(argument.partition("=")[0])) is None:
                others.append(argument)
                continue
            ours.append(argument)
            if not getattr(option, "is_flag", False) and "=" not in argument:
                ours.append(next(rest, ""))
        return super().parse_args(context, [*ours, "--", *others])

    def shell_complete(self, context: click.Context, start: str) -> list[CompletionItem]:
        flags = [CompletionItem(f"-{name}") for name in FLAGS if f"-{name}".startswith(start)]
        return flags + super().shell_complete(context, start)

    def format_options(self, context: click.Context, formatter: click.HelpFormatter) -> None:
        rows = []
        for name, flag in FLAGS.items():
            names = ", ".join(f"-{spelling}" for spelling in (*flag.metadata["aliases"], name))
            rows.append((f"{names} {flag.metadata['values'].syntax}", flag.metadata["help"]))
        with formatter.section("Flags, each of which may also be a section of moses.ini"):
            formatter.write_dl(rows)
        super().format_options(context, formatter)


@click.command(
    cls=MosesCommand,
    example="mt-decode -f moses.ini -n-best-list nbest.txt 100 distinct < test.de > test.en",
)
@click.argument(
    "flags", nargs=-1, type=click.Path(readable=False), metavar="-f MOSES.INI [FLAG]..."
)
@encoding_option
def main(flags: tuple[str, ...], encoding: str) -> None:
    """Translate tokenised text or lattices with the model of a moses.ini.

    Takes Moses's flags as Moses spells them, and refuses those that it does not support.
    """
    overrides = parse_arguments(flags)
    if "config" not in overrides:
        raise click.UsageError("give the model as -f moses.ini")
    config, settings = read_ini(overrides["config"], overrides)
    if settings.verbose == 0:
        log.setLevel(logging.WARNING)
    if settings.show_weights:
        tunable = {feature.name for feature in config.tunable()}
        lines = [
            weight_lines({name: weights})[0] if name in tunable else f"{name} UNTUNEABLE"
            for name, weights in config.named(config.weights).items()
        ]
        return write_chunks([join_lines(lines)])

    from mtpipe.decoder.decoder import Decoder
    from mtpipe.decoder.model import load_model
    from mtpipe.decoder.run import decode_file
    from mtpipe.system.description import check_models

    check_models(Path(config.ini.file.path))
    decoder = Decoder(load_model(config, settings.threads), config, settings, encoding)
    count, empty = decode_file(decoder, TextFile(settings.input_file, encoding))
    if settings.constraint:
        log.info("reached the references of %d of %d lines", count - empty, count)
    else:
        log.info("translated %d lines", count)
