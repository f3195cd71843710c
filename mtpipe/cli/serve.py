from pathlib import Path

import click

from mtpipe.cli.command import INPUT, allow_tokenizer_option, command, threads_option
from mtpipe.extra import require
from mtpipe.serving.settings import ServeSettings

_DEFAULTS = ServeSettings()


@command(
    example="mt-serve work/de-en/system work/en-de/system --port 5000\n"
    "curl 127.0.0.1:5000/translate -d source=de -d target=en -d q=Hund"
)
@click.argument(
    "systems",
    metavar="SYSTEM...",
    nargs=-1,
    required=True,
    type=click.Path(exists=True, file_okay=False, path_type=Path),
)
@click.option(
    "--port", type=click.IntRange(0, 65535), default=_DEFAULTS.port, help="0 takes any free one."
)
@click.option(
    "--host",
    default=_DEFAULTS.host,
    metavar="ADDRESS",
    help="The IP address to listen on. Any but a loopback address needs --api-key-file.",
)
@click.option("--api-key-file", type=INPUT, help="A file with the key that clients must send.")
@click.option(
    "--allow-host",
    "names",
    multiple=True,
    metavar="NAME",
    help="A name that clients call this machine by, besides localhost and IP addresses.",
)
@click.option("--learn", is_flag=True, help="Let /suggest teach the systems, as mt-learn does.")
@click.option("--glossary", "glossaries", type=INPUT, multiple=True, help="As for mt-translate.")
@click.option(
    "--translation-memory", "memories", type=INPUT, multiple=True, help="As for mt-translate."
)
@allow_tokenizer_option
@threads_option
def main(
    systems: tuple[Path, ...],
    port: int,
    host: str,
    api_key_file: str | None,
    names: tuple[str, ...],
    learn: bool,
    glossaries: tuple[str, ...],
    memories: tuple[str, ...],
    allow_tokenizer: bool,
    threads: int,
) -> None:
    """Serve systems over HTTP with LibreTranslate's API, for translators' tools.

    Each SYSTEM is the folder that mt-make leaves as WORK/system. The server prints its address
    once it is ready, and runs until Ctrl-C or SIGTERM. It logs no texts, and answers no web page.
    """
    if len(systems) > 1 and glossaries + memories:
        raise click.UsageError("a glossary or a memory is for one SYSTEM; serve the others apart")
    require("aiohttp", "py3langid", extra="serve")
    from mtpipe.files import TextFile
    from mtpipe.serving.server import serve
    from mtpipe.system.translator import Translator

    key = "".join(TextFile(api_key_file).lines()).strip() if api_key_file else None
    settings = ServeSettings(
        _DEFAULTS.host if host == "localhost" else host, port, key, names, learn
    )
    terms, memory = (list(map(TextFile, paths)) for paths in (glossaries, memories))
    translators = (Translator(own, threads, terms, memory, allow_tokenizer) for own in systems)
    serve(translators, settings, click.echo)
