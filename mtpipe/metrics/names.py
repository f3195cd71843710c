"""Short names for the systems under comparison."""

import os
import re
from collections import Counter
from collections.abc import Sequence

from mtpipe.errors import UserError

_SEPARATOR = re.compile(r"(/|(?<!\d)\.|\.(?!\d))")  # but not the point of a number


def system_names(paths: Sequence[str], given: Sequence[str] = ()) -> list[str]:
    """Those given, or else what tells the paths apart: A for hyp.A.en beside hyp.B.en."""
    if given and len(given) != len(paths):
        raise UserError(f"{len(given)} names for {len(paths)} systems; give a --name for each")
    names, seen = [], Counter[str]()
    for name in given or _distinctive(paths):
        seen[name] += 1
        name = os.fsencode(name).decode(errors="replace")
        names.append(name if seen[name] < 2 else f"{name} ({seen[name]})")
    return names


def _distinctive(paths: Sequence[str]) -> list[str]:
    whole = ["stdin" if path == "-" else os.path.abspath(path) for path in paths]
    if len(set(whole)) == 1 or "stdin" in whole:
        return [os.path.basename(path) for path in whole]
    parts = [_SEPARATOR.split(path) for path in whole]
    for end in (0, -1):
        while min(map(len, parts)) > 1 and len({own[end] for own in parts}) == 1:
            for own in parts:
                del own[end]
    return ["".join(own) for own in parts]
