"""The packages that neural models need and the rest of mtpipe does not."""

from importlib.util import find_spec

from mtpipe.errors import UserError


def require(*packages: str) -> None:
    if missing := [name for name in packages if find_spec(name) is None]:
        remedy = "install mtpipe with its neural extra: pip install '.[neural]' in a checkout"
        raise UserError(f"this needs {' and '.join(missing)}; {remedy}")
