"""The options that mt-score and mt-report share."""

from collections.abc import Callable
from typing import Any

import click

from mtpipe.cli.command import Decorator
from mtpipe.metrics.settings import METRICS, TOKENIZERS

language_option: Decorator = click.option(
    "-l", "--language", metavar="CODE", help="The target language, which picks BLEU's tokeniser."
)


def scoring_options(*default_metrics: str) -> Decorator:
    """--name, and an option for each field of ScoreSettings."""
    options: list[Decorator] = [
        click.option(
            "--name",
            "names",
            multiple=True,
            metavar="NAME",
            help="Once for each system, in order. By default, what tells their paths apart.",
        ),
        click.option(
            "-m",
            "--metric",
            "metrics",
            type=click.Choice(METRICS, case_sensitive=False),
            multiple=True,
            default=default_metrics,
            help="Repeat it for several.",
        ),
        language_option,
        click.option(
            "--tokenize",
            type=click.Choice(TOKENIZERS),
            show_default="the language's; 13a for most",
            help="How BLEU splits words; none for tokenised text.",
        ),
        click.option("--lowercase", is_flag=True, help="Ignore case, as TER always does."),
    ]

    def decorate(function: Callable[..., Any]) -> Callable[..., Any]:
        for option in reversed(options):
            function = option(function)
        return function

    return decorate
