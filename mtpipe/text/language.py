"""Language codes."""

import re


def base_language(code: str) -> str:
    """`pt` for `pt`, `PT`, `pt-BR` or `pt_BR`."""
    return re.split("[-_]", code)[0].lower()
