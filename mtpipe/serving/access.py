"""Who is answered: programs on this machine, others with the key, and never a web page.

A page can post a form to any address, but its browser then sends an Origin. It can also point its
own name at this machine (DNS rebinding) and read as from its own site, but Host then has that name.
"""

import hmac
from ipaddress import IPv4Address, IPv6Address, ip_address

from aiohttp import web

from mtpipe.errors import UserError
from mtpipe.serving.settings import LEAST_KEY, ServeSettings


class Refusal(UserError):
    """Any other UserError is answered with status 400."""

    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status


def check_settings(settings: ServeSettings) -> None:
    if not (address := _address(settings.host)):
        raise UserError(f"--host is {settings.host}; give an IP address, such as 127.0.0.1")
    if settings.key is None and (settings.names or not address.is_loopback):
        option = "--allow-host" if address.is_loopback else f"--host {settings.host}"
        raise UserError(f"{option} lets other machines call; give --api-key-file too")
    if settings.key is not None and len(settings.key) < LEAST_KEY:
        raise UserError(f"the API key is too short; give one of {LEAST_KEY} characters or more")


def check_caller(request: web.Request, settings: ServeSettings) -> None:
    headers = request.headers
    if "Origin" in headers or headers.get("Sec-Fetch-Site", "none") != "none":
        raise Refusal(403, "web pages may not call this server")
    try:
        name = request.url.raw_host or ""
    except ValueError:
        raise UserError("the Host header is not valid") from None
    if not (_address(name) or name in ("localhost", *map(str.lower, settings.names))):
        remedy = "call it by its IP address, or give mt-serve that name with --allow-host"
        raise Refusal(403, f"this server is not called {name}; {remedy}")


def check_key(given: str, settings: ServeSettings) -> None:
    if settings.key and not hmac.compare_digest(given.encode(), settings.key.encode()):
        raise Refusal(403, "the API key is wrong" if given else "api_key is missing")


def _address(host: str) -> IPv4Address | IPv6Address | None:
    try:
        return ip_address(host)
    except ValueError:
        return None
