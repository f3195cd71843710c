"""HTTP: which call an address leads to, and how its answer or its failure goes out."""

import json
import logging
import traceback
from collections.abc import Awaitable, Callable
from urllib.parse import quote

from aiohttp import web
from aiohttp.typedefs import Handler

from mtpipe.errors import UserError
from mtpipe.serving.access import Refusal, check_caller, check_key
from mtpipe.serving.api import Api
from mtpipe.serving.fields import Fields, read_fields
from mtpipe.serving.settings import MAX_BODY_BYTES, MAX_FILE_BYTES, MAX_REQUESTS, ServeSettings
from mtpipe.serving.uploads import Downloads

_HEADERS = {"Cache-Control": "no-store", "X-Content-Type-Options": "nosniff"}
_log = logging.getLogger("mtpipe.serving")


class Routes:
    def __init__(self, api: Api, settings: ServeSettings) -> None:
        self._api, self._settings = api, settings
        self._downloads, self._under_way = Downloads(), 0

    def application(self) -> web.Application:
        @web.middleware
        async def guarded(request: web.Request, handler: Handler) -> web.StreamResponse:
            return await self._guarded(request, handler)

        api = self._api
        application = web.Application(middlewares=[guarded], client_max_size=MAX_BODY_BYTES)
        for route, path, handler in [
            (web.get, "/health", _fixed({"status": "ok"})),
            (web.get, "/languages", _fixed(api.languages())),
            (web.post, "/languages", _fixed(api.languages())),
            (web.get, "/frontend/settings", _fixed(api.frontend_settings())),
            (web.post, "/translate", self._calling(api.translate)),
            (web.post, "/detect", self._calling(api.detect)),
            (web.post, "/suggest", self._calling(api.suggest)),
            (web.post, "/complete", self._calling(api.complete)),
            (web.post, "/translate_file", self._translate_file),
            (web.get, "/download_file/{token:.+}", self._download),
        ]:
            application.add_routes([route(path, handler), route(path + "/", handler)])
        return application

    async def _guarded(self, request: web.Request, handler: Handler) -> web.StreamResponse:
        self._under_way += 1
        try:
            check_caller(request, self._settings)
            if self._under_way > MAX_REQUESTS:
                raise Refusal(429, f"{MAX_REQUESTS} requests are under way; try again shortly")
            return await handler(request)
        except UserError as error:
            return _json({"error": str(error)}, error.status if isinstance(error, Refusal) else 400)
        except web.HTTPException as error:
            remedy = "the calls include GET /languages and POST /translate"
            return _json({"error": f"{error.reason.lower()}; {remedy}"}, error.status)
        except Exception as error:
            # Without its message, which may quote the text.
            place, kind = traceback.extract_tb(error.__traceback__)[-1], type(error).__name__
            _log.error(
                "error: a request failed with %s at %s:%s", kind, place.filename, place.lineno
            )
            return _json({"error": f"the server failed with {kind}"}, 500)
        finally:
            self._under_way -= 1

    async def _fields(self, request: web.Request, most_bytes: int) -> Fields:
        fields = await read_fields(request, most_bytes)
        check_key(fields.text("api_key", ""), self._settings)
        return fields

    def _calling(self, call: Callable[[Fields], Awaitable[object]]) -> Handler:
        async def handler(request: web.Request) -> web.Response:
            return _json(await call(await self._fields(request, MAX_BODY_BYTES)))

        return handler

    async def _translate_file(self, request: web.Request) -> web.Response:
        name, data = await self._api.translate_file(await self._fields(request, MAX_FILE_BYTES))
        scheme = "https" if request.headers.get("X-Forwarded-Proto") == "https" else "http"
        token = quote(self._downloads.keep(name, data))
        return _json({"translatedFileUrl": f"{scheme}://{request.host}/download_file/{token}"})

    async def _download(self, request: web.Request) -> web.Response:
        """Never as a page, whose scripts would then run at this server's address."""
        name, data, _ = self._downloads.get(request.match_info["token"])
        headers = _HEADERS | {"Content-Disposition": f"attachment; filename*=UTF-8''{quote(name)}"}
        return web.Response(body=data, headers=headers, content_type="application/octet-stream")


def _fixed(answer: object) -> Handler:
    async def handler(request: web.Request) -> web.Response:
        return _json(answer)

    return handler


def _json(answer: object, status: int = 200) -> web.Response:
    body = json.dumps(answer, ensure_ascii=False).encode(errors="replace")
    return web.Response(
        body=body, status=status, headers=_HEADERS, content_type="application/json", charset="utf-8"
    )
