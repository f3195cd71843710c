from pathlib import Path

import click

from mtpipe.cli.command import command, encoding_option, threads_option


@command(example="echo 'Der Hund schläft.' | mt-translate work/de-en/system")
@click.argument("system", type=click.Path(exists=True, file_okay=False, path_type=Path))
@encoding_option
@threads_option
def main(system: Path, encoding: str, threads: int) -> None:
    """Translate raw text from stdin, a sentence on each line.

    SYSTEM is the folder that mt-make leaves as WORK/system. URLs, e-mail addresses, placeholders
    and tags come through unchanged. Each line is answered as soon as it arrives.
    """
    from mtpipe.files import TextFile, write_chunks
    from mtpipe.system.translator import load_translator, translate_file

    translate = load_translator(system, threads)
    write_chunks(translate_file(translate, TextFile("-", encoding), threads))
