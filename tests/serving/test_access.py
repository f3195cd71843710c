"""Whom mt-serve answers, and how it starts and stops. Only 127.0.0.1 is ever listened on."""

import json
import signal
from contextlib import ExitStack

import pytest

from mtpipe.serving.settings import MAX_REQUESTS
from tests.serving.client import DE_EN, FORM, JSON, Server, needs_serve
from tests.support import failure

pytestmark = needs_serve
KEY = "sixteen-characters-or-more"
BODY = json.dumps(DE_EN | {"q": "ein Hund"}).encode()


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "https://example.org"},
        {"Origin": "null"},
        {"Origin": "http://127.0.0.1:8000"},
        {"Sec-Fetch-Site": "cross-site"},
        {"Host": "example.org:5000"},
        {"Host": "127.0.0.1.example.org"},
        {"Host": "localhost.example.org"},
    ],
)
def test_what_a_web_page_sends_is_refused(server, headers):
    for path, body, method in [
        ("/translate", "q=Hund&source=de&target=en", "POST"),
        ("/languages", None, "GET"),
        ("/translate", None, "OPTIONS"),
    ]:
        assert server.send(path, body, FORM | headers, method)[0] == 403
        assert "Access-Control-Allow-Origin" not in server.headers


def test_local_names_and_a_typed_address_are_answered(server):
    for headers in ({"Host": "LocalHost:1"}, {"Host": "[::1]:5000"}, {"Sec-Fetch-Site": "none"}):
        assert server.send("/languages", headers=headers)[0] == 200
    assert server.send("/languages", headers={"Host": "a:b"})[0] == 400


@pytest.mark.parametrize(
    "arguments, message",
    [
        ("--host 0.0.0.0", "give --api-key-file too"),
        ("--host ::", "give --api-key-file too"),
        ("--allow-host mt", "give --api-key-file too"),
        ("--host=", "give an IP address"),
        ("--host 0.0.0.0 --api-key-file empty", "too short"),
    ],
)
def test_other_addresses_need_a_key(tmp_path, arguments, message):
    """The folder holds no system, so even a command that missed this would open no socket."""
    (tmp_path / "empty").touch()
    assert message in failure("mt-serve", ".", *arguments.split(), cwd=tmp_path)


def test_the_key(systems, tmp_path):
    (tmp_path / "key").write_text(f"\ufeff{KEY}\r\n", "utf-8")
    with Server(systems[0], "--api-key-file=key", "--allow-host=MT", folder=tmp_path) as server:
        for path in ("/translate", "/detect", "/suggest", "/complete", "/translate_file"):
            assert server.post(path, q="Hund") == (403, {"error": "api_key is missing"})
            assert server.post(path, api_key="ü" + KEY) == (403, {"error": "the API key is wrong"})
        assert server.translate("ein Hund", api_key=KEY) == "a dog"
        assert server.translate_file("a.txt", b"ein Hund", api_key=KEY) == b"a dog"
        names = ("mt:5000", "example.org")
        assert [server.send("/languages", headers={"Host": n})[0] for n in names] == [200, 403]


def test_what_cannot_be_served(server, systems):
    assert "address already in use" in failure("mt-serve", systems[0], "--port", server.port)
    assert "a second system from de to en" in failure("mt-serve", *[systems[0]] * 2, "--port", 0)


def begin(connection):
    """A request that the server has taken up, whose body is still to come."""
    connection.putrequest("POST", "/translate")
    for header in (JSON | {"Content-Length": len(BODY), "Expect": "100-continue"}).items():
        connection.putheader(*header)
    connection.endheaders()
    assert b"100 Continue" in connection.sock.recv(25)
    return connection


def test_too_many_requests_at_once(server):
    with ExitStack() as stack:
        held = [begin(stack.enter_context(server.connect())) for _ in range(MAX_REQUESTS)]
        assert server.post("/translate", q="Hund")[0] == 429
        held[0].send(BODY)
        assert json.load(held[0].getresponse()) == {"translatedText": "a dog"}
        assert server.translate("ein Hund") == "a dog"


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_stop_lets_requests_finish(systems, tmp_path, number):
    with Server(systems[0], "-q", folder=tmp_path) as server, server.connect() as connection:
        connection.request("POST", "/translate", json.dumps(DE_EN | {"q": "Hund. " * 3000}), JSON)
        assert server.send("/health")[0] == 200  # by now the other has been read
        server.process.send_signal(number)
        assert json.load(connection.getresponse())["translatedText"].lower() == "dog. " * 3000
        assert server.ended() == (0, "")
