"""The habits that all commands share: common options, and errors as one line."""

import codecs
import errno
import gc
import logging
import os
import re
import sys
from collections.abc import Callable
from concurrent.futures import BrokenExecutor
from typing import Any, NoReturn

import click

from mtpipe import __version__
from mtpipe.cli.paths import check_paths
from mtpipe.errors import UserError
from mtpipe.memory import default_budget
from mtpipe.parallel import usable_cores
from mtpipe.progress import log

Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]

# The options that lower a command's use of memory, and the settings that give them in a build.
_SAVE_MEMORY = {
    "--memory": "MEMORY",
    "--sample": "ALIGN_FLAGS",
    "--batch-tokens": "NEURAL_FLAGS",
    "--explain": "REPORT_FLAGS",
    "--threads": "THREADS",
}


class Command(click.Command):
    """A command with --quiet and --version, whose help ends with an example."""

    def __init__(self, *args: Any, example: str, **kwargs: Any) -> None:
        kwargs["epilog"] = "\b\nExample:\n  " + example.replace("\n", "\n  ")
        kwargs["context_settings"] = {"help_option_names": ["-h", "--help"], "show_default": True}
        super().__init__(*args, **kwargs)
        quiet = "Print only warnings and errors on stderr."
        click.option("-q", "--quiet", is_flag=True, expose_value=False, callback=_hush, help=quiet)(
            self
        )
        click.version_option(__version__, message="mtpipe %(version)s")(self)

    def main(  # type: ignore[override]
        self, args: Any = None, prog_name: str | None = None, **extra: Any
    ) -> NoReturn:
        name = prog_name or os.path.basename(sys.argv[0])
        logging.basicConfig(format=f"{name}: %(message)s")
        log.setLevel(logging.INFO)
        # We do no large matrix products, and idle BLAS threads spin.
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
        gc.set_threshold(100_000)  # importing Numba makes many objects and no garbage
        try:
            status = super().main(args, name, standalone_mode=False, **extra)
        except click.exceptions.NoArgsIsHelpError as error:
            error.show()
            status = 2
        except click.UsageError as error:
            message = " ".join(error.format_message().split()).rstrip(".")
            status = _fail(f"{message}; see --help", 2)
        except UserError as error:
            status = _fail(str(error))
        except OSError as error:
            cause = error.strerror or str(error)
            if error.errno in (errno.ENOSPC, errno.EDQUOT):
                cause += "; make room for the output, and in $TMPDIR"
            status = _fail(f"{error.filename}: {cause}" if error.filename else cause)
        except BrokenExecutor:
            status = _fail("a worker process was killed; if memory ran out, lower --threads")
        except click.Abort:
            status = 130
        gc.freeze()  # or Python would trace all of Numba's objects on the way out
        sys.exit(status)

    def invoke(self, ctx: click.Context) -> Any:
        check_paths(ctx)
        try:
            return super().invoke(ctx)
        except (MemoryError, OSError) as error:
            if isinstance(error, OSError) and error.errno != errno.ENOMEM:
                raise
            raise UserError(f"out of memory; {self.memory_remedy()}") from None

    def memory_remedy(self) -> str:
        own = {flag for option in self.params for flag in option.opts if not _is_switch(option)}
        if not (flags := [flag for flag in _SAVE_MEMORY if flag in own]):
            return "run it with more memory, or on less input"
        settings = " or ".join(_SAVE_MEMORY[flag] for flag in flags)
        return f"give a lower {' or '.join(flags)} (in a build, {settings})"


class Group(Command, click.Group):
    command_class = Command


def command(example: str) -> Callable[[Callable[..., Any]], Command]:
    return click.command(cls=Command, example=example)


def group(example: str) -> Callable[[Callable[..., Any]], Group]:
    """Subcommands are added with `@main.command(example=...)`."""
    return click.group(cls=Group, example=example)


def _is_switch(parameter: click.Parameter) -> bool:
    return isinstance(parameter, click.Option) and parameter.is_flag


def _fail(message: str, status: int = 1) -> int:
    log.error("error: %s", message)
    return status


def _hush(context: click.Context, parameter: click.Parameter, quiet: bool) -> None:
    if quiet:
        log.setLevel(logging.WARNING)


def _known_encoding(context: click.Context, parameter: click.Parameter, name: str) -> str:
    try:
        "".encode(name)
    except LookupError:
        raise click.BadParameter(f"{name} is not a known text encoding") from None
    return codecs.lookup(name).name


def _size_in_bytes(context: click.Context, parameter: click.Parameter, size: str | None) -> int:
    if size is None:
        return default_budget()
    match = re.fullmatch(r"(\d+(?:\.\d+)?)([KMGT])B?", size.upper())
    if not match:
        raise click.BadParameter(f"{size} is not a size such as 500M or 2G")
    return int(float(match[1]) * 1024 ** ("KMGT".index(match[2]) + 1))


INPUT = click.Path(exists=True, dir_okay=False, allow_dash=True)


def encoding_option_with(help: str) -> Decorator:
    return click.option("--encoding", default="utf-8", callback=_known_encoding, help=help)


def _threads_option(help: str) -> Decorator:
    kind, shown = click.IntRange(1, 1024), "usable cores"
    return click.option(
        "--threads", type=kind, metavar="N", default=usable_cores, show_default=shown, help=help
    )


encoding_option = encoding_option_with("Encoding of the input text. Output is always UTF-8.")
threads_option = _threads_option("Cores to use. The output does not depend on it.")
training_threads_option = _threads_option("Cores to use. Another number trains another model.")
allow_tokenizer_option: Decorator = click.option(
    "--allow-tokenizer",
    is_flag=True,
    help="Let a system that was built with TOKENIZER or SOURCE_TAGGER run that shell command.",
)
memory_option: Decorator = click.option(
    "--memory",
    show_default="2G, or a quarter of the memory allowed if that is less",
    metavar="SIZE",
    callback=_size_in_bytes,
    help="Memory to work in; the rest spills to $TMPDIR. The output does not depend on it.",
)
