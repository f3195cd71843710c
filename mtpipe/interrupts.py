"""Stopping a command at once on Ctrl-C, SIGTERM or SIGHUP, and leaving no partial file.

Python runs a handler only between two bytecodes of the main thread, which a compiled call can put
off for minutes. So these signals are left to kill the process. Only while there is something to
remove are they caught, and then a thread of its own listens for them too.
"""

import functools
import os
import shutil
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
_fatal: list[int] = []  # none in a program that only imports the library
_unfinished: list[Path] = []


def stop_on_signals() -> None:
    """For commands. A signal that the caller ignores, as nohup does, stays ignored."""
    for number in STOP_SIGNALS:
        if signal.getsignal(number) in (signal.SIG_DFL, signal.default_int_handler):
            _fatal.append(number)
    _set_handlers()
    os.register_at_fork(after_in_child=_leave_to_parent)


@contextmanager
def unfinished(path: Path) -> Iterator[None]:
    """Remove a file or folder if a signal stops the command. Enter this in the main thread."""
    _unfinished.append(path)
    _set_handlers()
    try:
        yield
    finally:
        _unfinished.remove(path)
        _set_handlers()


def remove(path: Path) -> None:
    with suppress(OSError):
        shutil.rmtree(path) if path.is_dir() else path.unlink()


def die(number: int, frame: object = None) -> None:
    """End by the signal itself, which tells a calling shell or make to stop too."""
    import ctypes

    for path in _unfinished.copy():
        remove(path)
    ctypes.pythonapi.PyOS_setsig(number, None)  # as signal.signal, but from any thread
    os.kill(os.getpid(), number)
    os._exit(128 + number)


def _set_handlers() -> None:
    if _fatal and threading.current_thread() is threading.main_thread():
        # The first process of a container gets only the signals that it catches.
        if catch := bool(_unfinished) or os.getpid() == 1:
            _start_listener()
        for number in _fatal:
            signal.signal(number, die if catch else signal.SIG_DFL)


@functools.cache
def _start_listener() -> None:
    reader, writer = os.pipe()
    os.set_blocking(writer, False)
    signal.set_wakeup_fd(writer)

    def listen() -> None:
        while True:
            number = os.read(reader, 1)[0]
            # mt-make has a handler of its own, to clean up once make has ended.
            if number in _fatal and signal.getsignal(number) in (die, signal.SIG_DFL):
                die(number)

    threading.Thread(target=listen, daemon=True).start()


def _leave_to_parent() -> None:
    signal.set_wakeup_fd(-1)
    for number in _fatal:
        signal.signal(number, signal.SIG_DFL)
    _fatal.clear()
