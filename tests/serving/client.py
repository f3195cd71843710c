"""mt-serve as a process on a free port of 127.0.0.1, and plain requests to it."""

import json
import signal
import subprocess
from contextlib import closing
from http.client import HTTPConnection
from importlib.util import find_spec
from urllib.parse import urlsplit

import pytest

from tests.support import ENVIRONMENT, command_line
from tests.system.toy import write_system

needs_serve = pytest.mark.skipif(not find_spec("aiohttp"), reason="no serve extra")
JSON = {"Content-Type": "application/json"}
FORM = {"Content-Type": "application/x-www-form-urlencoded"}
DE_EN = {"source": "de", "target": "en"}


def write_systems(folder):
    german, french = write_system(folder / "de"), write_system(folder / "fr")
    with open(german / "table", "a") as table:
        table.write("Hund ||| hound ||| 0.2 ||| 0-0\nHund ||| cur ||| 0.1 ||| 0-0\n")
    (french / "table").write_text("chien ||| dog ||| 0.5 ||| 0-0\n")
    (french / "truecase.de").rename(french / "truecase.fr")
    description = french / "system.json"
    description.write_text(description.read_text().replace('"de"', '"fr"'))
    return german, french


class Server:
    def __init__(self, *arguments, folder):
        """`folder` is where it works, and keeps any temporary file."""
        self.process = subprocess.Popen(
            command_line("mt-serve", *arguments, "--port", 0),
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            cwd=folder,
            env=ENVIRONMENT | {"TMPDIR": str(folder)},
            text=True,
        )
        self.url = self.process.stdout.readline().strip()
        assert self.url.startswith("http://127.0.0.1:"), self.stop()
        self.port = urlsplit(self.url).port

    def __enter__(self):
        return self

    def __exit__(self, *_):
        with self.process:
            self.process.kill()

    def stop(self, number=signal.SIGTERM):
        """Its status, and all else that it wrote."""
        self.process.send_signal(number)
        return self.ended()

    def ended(self):
        lines = "".join(self.process.communicate(timeout=120)).splitlines(keepends=True)
        return self.process.returncode, "".join(own for own in lines if "compiling" not in own)

    def connect(self):
        return closing(HTTPConnection("127.0.0.1", self.port, timeout=300))

    def send(self, path, body=None, headers=JSON, method=None):
        with self.connect() as connection:
            connection.request(method or ("GET" if body is None else "POST"), path, body, headers)
            response = connection.getresponse()
            data, self.headers = response.read(), response.headers
        is_json = response.headers.get_content_type() == "application/json"
        return response.status, json.loads(data) if is_json else data

    def post(self, path, **fields):
        return self.send(path, json.dumps(DE_EN | fields))

    def translate(self, q, **fields):
        status, answer = self.post("/translate", q=q, **fields)
        assert status == 200, answer
        return answer["translatedText"]

    def upload(self, name, data, **fields):
        parts = [(f'"{key}"', value.encode()) for key, value in (DE_EN | fields).items()]
        parts.append((f'"file"; filename="{name}"', data))
        start = "--cut\r\nContent-Disposition: form-data; name={}\r\n\r\n"
        body = b"".join(start.format(key).encode() + value + b"\r\n" for key, value in parts)
        headers = {"Content-Type": "multipart/form-data; boundary=cut"}
        return self.send("/translate_file", body + b"--cut--\r\n", headers)

    def translate_file(self, name, data, **fields):
        status, answer = self.upload(name, data, **fields)
        assert status == 200 and answer["translatedFileUrl"].startswith(self.url), answer
        status, translated = self.send(answer["translatedFileUrl"].removeprefix(self.url))
        assert status == 200
        return translated
