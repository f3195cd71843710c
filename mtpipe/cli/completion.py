"""Tab completion for every command at once, from click's scripts."""

import click

SHELLS = ["bash", "zsh", "fish"]
# Click expects no NAME=VALUE arguments. After the = there should be no space, and then a file.
_AMENDMENTS = {
    "COMPREPLY+=($value)": "COMPREPLY+=($value); [[ $value != *= ]] || compopt -o nospace",
    "compadd -U": 'compadd -S "${${completions[1]:#*=}:+ }" -U',
    "_path_files -f": "compset -P '*='; _path_files -f",
    "__fish_complete_path $metadata[2]": 'complete -C "__any_command $metadata[2]"',
}


def script(shell: str) -> str:
    from click.shell_completion import get_completion_class

    from mtpipe.cli.reference import commands

    kind = get_completion_class(shell)
    assert kind is not None
    text = "".join(
        kind(command, {}, name, f"_{name}_COMPLETE".upper().replace("-", "_")).source()
        for name, command in commands().items()
    )
    for old, new in _AMENDMENTS.items():
        text = text.replace(old, new)
    return text


def _print_script(context: click.Context, parameter: click.Parameter, shell: str | None) -> None:
    if shell and not context.resilient_parsing:
        click.echo(script(shell), nl=False)
        context.exit()


completion_option = click.option(
    "--completion",
    type=click.Choice(SHELLS),
    expose_value=False,
    callback=_print_script,
    help="Print a script that makes this shell complete all the mt- commands.",
)
