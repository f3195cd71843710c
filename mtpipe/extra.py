"""The packages that only neural models or the server need."""

from importlib.util import find_spec

from mtpipe.errors import UserError


def require(*packages: str, extra: str = "neural") -> None:
    if missing := [name for name in packages if find_spec(name) is None]:
        remedy = f"install mtpipe with its {extra} extra: pip install '.[{extra}]' in a checkout"
        raise UserError(f"this needs {' and '.join(missing)}; {remedy}")
