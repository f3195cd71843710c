from pathlib import Path

import click

from mtpipe.cli.command import INPUT, command, threads_option
from mtpipe.progress import log


@command(example="mt-compile moses.ini model\nmt-decode -f model/moses.ini < test.de")
@click.argument("ini", metavar="MOSES.INI", type=INPUT)
@click.argument("folder", metavar="DIR", type=click.Path(file_okay=False, path_type=Path))
@threads_option
def main(ini: str, folder: Path, threads: int) -> None:
    """Make a model memory-mapped, so that it opens at once.

    Writes its tables and language models into DIR as binaries, with a DIR/moses.ini that names
    them. Nothing is pruned, so the translations stay the same under any weights.
    """
    from mtpipe.decoder.model import compile_model
    from mtpipe.decoder.settings import read_ini

    if (folder / "moses.ini").resolve() == Path(ini).resolve():
        raise click.UsageError(f"that would overwrite {ini}; choose another DIR")
    compile_model(read_ini(ini, {})[0], folder, threads)
    log.info("wrote %s", folder / "moses.ini")
