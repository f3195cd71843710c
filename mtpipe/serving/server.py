"""Starting the server, and stopping it on a signal."""

import asyncio
import gc
import logging
import os
import signal
from collections.abc import Callable, Iterable

from aiohttp import web

from mtpipe.errors import UserError
from mtpipe.interrupts import STOP_SIGNALS
from mtpipe.progress import log
from mtpipe.serving.access import check_settings
from mtpipe.serving.api import Api
from mtpipe.serving.languages import Languages
from mtpipe.serving.routes import Routes
from mtpipe.serving.settings import REMEMBERED_WORDS, STOP_SECONDS, ServeSettings
from mtpipe.serving.turns import SharedSystem
from mtpipe.system.translator import Translator
from mtpipe.text.filters import Memo


def serve(
    translators: Iterable[Translator], settings: ServeSettings, announce: Callable[[str], None]
) -> None:
    """Until a signal comes. `announce` is given the address, once requests are answered."""
    check_settings(settings)
    Memo.most_entries = REMEMBERED_WORDS
    languages = Languages([_ready(translator, settings) for translator in translators])
    gc.freeze()  # or each full collection would pause to trace Numba and the models
    asyncio.run(_serve(languages, settings, announce))


def _ready(translator: Translator, settings: ServeSettings) -> SharedSystem:
    if settings.learn:
        translator.check_can_learn()
    translator.translate(["A first sentence loads the rest."], split=True)
    return SharedSystem(translator)


async def _serve(
    languages: Languages, settings: ServeSettings, announce: Callable[[str], None]
) -> None:
    runner = web.AppRunner(
        Routes(Api(languages, settings), settings).application(),
        access_log=None,
        auto_decompress=False,
        handler_cancellation=True,  # a client that leaves takes its work with it
        shutdown_timeout=STOP_SECONDS / 2,  # aiohttp waits this long twice
    )
    await runner.setup()
    try:
        await web.TCPSite(runner, settings.host, settings.port).start()
    except OSError as error:
        cause = os.strerror(error.errno or 0).lower()
        place = f"{settings.host}, port {settings.port}"
        raise UserError(
            f"cannot listen on {place}: {cause}; give another --port or --host"
        ) from None
    stopped = _on_signal()
    host = f"[{settings.host}]" if ":" in settings.host else settings.host
    log.info("serving %s%s; Ctrl-C stops it", languages, ", and learning" * settings.learn)
    # The formats' warnings and aiohttp's errors quote what was sent.
    log.disabled = logging.getLogger("aiohttp.server").disabled = True
    announce(f"http://{host}:{runner.addresses[0][1]}")
    await stopped.wait()
    await runner.cleanup()


def _on_signal() -> asyncio.Event:
    """A second signal kills at once. One that the caller ignores, as nohup does, stays ignored."""
    loop, stopped = asyncio.get_running_loop(), asyncio.Event()
    numbers = [number for number in STOP_SIGNALS if signal.getsignal(number) != signal.SIG_IGN]

    def stop() -> None:
        stopped.set()
        for number in numbers:
            loop.remove_signal_handler(number)
            signal.signal(number, signal.SIG_DFL)

    for number in numbers:
        loop.add_signal_handler(number, stop)
    return stopped
