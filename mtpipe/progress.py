"""What commands say on stderr: summaries and warnings through `log`, and progress bars."""

import logging
import sys
from collections.abc import Iterable
from typing import TypeVar

T = TypeVar("T")

log = logging.getLogger("mtpipe")


def progress(items: Iterable[T], label: str, unit: str, total: int | None = None) -> Iterable[T]:
    """Show a bar, on a terminal only, once the work has taken a second."""
    if not (sys.stderr.isatty() and log.isEnabledFor(logging.INFO)):
        return items
    from tqdm import tqdm

    return tqdm(items, desc=label, unit=f" {unit}", total=total, delay=1, leave=False)
