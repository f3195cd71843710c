"""The fields of a request, which may come as JSON, as a form or in the address."""

import asyncio
import json
import re
from collections import defaultdict
from collections.abc import Iterable
from typing import Any
from urllib.parse import parse_qsl

from aiohttp import web
from aiohttp.http import HttpProcessingError

from mtpipe.errors import UserError
from mtpipe.serving.access import Refusal
from mtpipe.serving.settings import MAX_CHARACTERS, MAX_TEXTS, READ_SECONDS

_NOT_TEXT = re.compile("[\0\ud800-\udfff]")


class Fields(dict[str, Any]):
    """An empty field counts as missing, as it does for LibreTranslate."""

    def text(self, name: str, default: str | None = None) -> str:
        if self.get(name) not in (None, ""):
            return _checked(self[name], name)
        if default is None:
            raise UserError(f"{name} is missing")
        return default

    def texts(self, name: str) -> list[str]:
        """One text, or a list of them."""
        if not isinstance(listed := self.get(name), list):
            return [self.text(name)]
        if not listed:
            raise UserError(f"{name} is an empty list")
        check_size(name, len(listed), MAX_TEXTS, "texts")
        texts = [_checked(text, f"{name}[{n}]") for n, text in enumerate(listed)]
        check_size(name, sum(map(len, texts)), MAX_CHARACTERS)
        return texts

    def count(self, name: str, most: int) -> int:
        given = str(self.get(name) or 0)
        if given not in map(str, range(most + 1)):
            raise UserError(f"{name} must be a whole number from 0 to {most}")
        return int(given)

    def upload(self, name: str) -> web.FileField:
        if not isinstance(file := self.get(name), web.FileField):
            raise UserError(f"{name} is missing; send it as multipart/form-data, with its name")
        return file


def check_size(name: str, size: int, most: int, unit: str = "characters") -> None:
    if size > most:
        raise UserError(f"{name} has {size:,} {unit}; the limit is {most:,}")


def _checked(text: object, name: str) -> str:
    if not isinstance(text, str):
        raise UserError(f"{name} must be a string")
    check_size(name, len(text), MAX_CHARACTERS)
    if _NOT_TEXT.search(text):
        raise UserError(f"{name} holds a NUL or half of a surrogate pair; send it as UTF-8")
    return text


async def read_fields(request: web.Request, most_bytes: int) -> Fields:
    try:
        if (request.content_length or 0) > most_bytes:  # refused before it is read
            raise web.HTTPRequestEntityTooLarge(most_bytes, 0)
        if most_bytes != request.client_max_size:
            request = request.clone(client_max_size=most_bytes)
        async with asyncio.timeout(READ_SECONDS):
            body = await _body(request)
        return Fields(_form(request.rel_url.raw_query_string) | body)
    except web.HTTPRequestEntityTooLarge:
        raise Refusal(413, f"the request is over {most_bytes >> 20} MiB; send less") from None
    except TimeoutError:
        raise Refusal(408, f"the request took over {READ_SECONDS} seconds to arrive") from None
    except UnicodeError:
        raise UserError("the request is not valid UTF-8") from None
    # aiohttp has no one exception for a damaged form.
    except (ValueError, LookupError, RuntimeError, HttpProcessingError, web.RequestPayloadError):
        raise UserError(f"the request is not valid {request.content_type}") from None


async def _body(request: web.Request) -> dict[str, Any]:
    if request.content_type == "multipart/form-data":
        return _gathered((await request.post()).items())
    if request.content_type == "application/x-www-form-urlencoded":
        return _form((await request.read()).decode(), request.charset or "utf-8")
    if not (body := await request.read()):
        return {}
    if not request.content_type.endswith(("/json", "+json")):
        raise UserError("the request is no form; send JSON with Content-Type: application/json")
    if not isinstance(fields := json.loads(body), dict):
        raise UserError("the request must be a JSON object")
    return fields


def _form(text: str, encoding: str = "utf-8") -> dict[str, Any]:
    """Strictly, since a system must not be taught a text that was misread."""
    return _gathered(parse_qsl(text, keep_blank_values=True, encoding=encoding, errors="strict"))


def _gathered(pairs: Iterable[tuple[str, object]]) -> dict[str, Any]:
    """A repeated field is a list, which is how some clients put one in a form."""
    lists = defaultdict(list)
    for name, value in pairs:
        lists[name].append(value)
    return {name: values if values[1:] else values[0] for name, values in lists.items()}
