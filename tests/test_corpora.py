"""The rules in corpora/, against a server and a wheel made here."""

import functools
import gzip
import hashlib
import http.server
import os
import shutil
import subprocess
import sys
import threading
import zipfile

import pytest

from tests.support import ROOT, run

pytestmark = pytest.mark.skipif(
    not all(map(shutil.which, ["curl", "unzip"])), reason="needs curl and unzip"
)


@pytest.fixture
def make(tmp_path):
    (tmp_path / "site").mkdir()
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=tmp_path / "site")
    with http.server.HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        url = f"http://127.0.0.1:{server.server_port}"
        command = ["make", "-C", ROOT / "corpora", f"DATA={tmp_path}/data"]
        command += [f"MULTI30K_URL={url}", f"OPUS_URL={url}", f"PYTHON={sys.executable}"]
        command += [f"MT_IMPORT=PYTHONPATH={ROOT} {sys.executable} -m mtpipe mt-import"]
        offline = {"no_proxy": "*", "PIP_NO_INDEX": "1", "PIP_FIND_LINKS": str(tmp_path / "site")}
        yield lambda *arguments: subprocess.run(
            [*command, *arguments], capture_output=True, text=True, env=os.environ | offline
        )
        server.shutdown()


def write_zip(path, members):
    path.parent.mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(path, "w") as archive:
        for name, text in members.items():
            archive.writestr(name, text)


def test_multi30k_keeps_only_whole_files(make, tmp_path):
    names = [f"{s}.{x}.gz" for s in ("train", "val", "test_2016_flickr") for x in ("fr", "en")]
    whole = gzip.compress(b"text\n")
    for name in names:
        (tmp_path / "site" / name).write_bytes(whole[:-3] if name == "val.en.gz" else whole)
    assert make("multi30k", "SRC=fr").returncode != 0
    assert not (tmp_path / "data/multi30k/raw/val.en.gz").exists()
    (tmp_path / "site/val.en.gz").write_bytes(whole)
    assert f"DEV={tmp_path}/data/multi30k/raw/val" in make("multi30k", "SRC=fr").stdout
    assert {path.name for path in (tmp_path / "data/multi30k/raw").iterdir()} == set(names)


def test_opus_in_either_direction(make, tmp_path):
    members = {"README": "", "Books.de-en.de": "Hund\n", "Books.de-en.en": "dog\n"}
    write_zip(tmp_path / "site/OPUS-Books/v1/moses/de-en.txt.zip", members)
    assert make("opus", "CORPUS=Books/v1", "SRC=en", "TGT=de").returncode == 0
    assert gzip.decompress((tmp_path / "data/opus/Books/v1/de-en.de.gz").read_bytes()) == b"Hund\n"
    assert "404" in make("opus", "CORPUS=Books/v9").stderr
    assert "CORPUS=Books/v1" in make("opus", "CORPUS=Books").stderr


def test_gettext_from_a_pinned_wheel(make, tmp_path):
    wheel = tmp_path / "site/app-1-py3-none-any.whl"
    members = {
        "app-1.dist-info/METADATA": "Metadata-Version: 2.1\nName: app\nVersion: 1\n",
        "app-1.dist-info/WHEEL": "Wheel-Version: 1.0\n",
        "app/de_DE/LC_MESSAGES/app.po": 'msgid "dog"\nmsgstr "Hund"\n',
        "app/fr/LC_MESSAGES/app.po": 'msgid "dog"\nmsgstr "chien"\n',
    }
    write_zip(wheel, members)
    pins = tmp_path / "pins.txt"
    pins.write_text(f"app==1 --hash=sha256:{hashlib.sha256(wheel.read_bytes()).hexdigest()}\n")
    assert make("gettext", f"WHEELS={pins}").returncode == 0
    assert run("mt-import", tmp_path / "data/gettext/de-en.tmx").stdout == "Hund\tdog\n"
    assert "no catalogues in cs" in make("gettext", f"WHEELS={pins}", "SRC=cs").stderr
