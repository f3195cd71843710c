import pytest

from tests.report.browser import CHROMIUM, Browser
from tests.support import ROOT, run


@pytest.fixture(scope="session")
def chromium(tmp_path_factory):
    if not CHROMIUM:
        pytest.skip("no Chromium on PATH")
    browser = Browser(tmp_path_factory.mktemp("profile"))
    yield browser
    browser.close()


@pytest.fixture
def browser(chromium):
    yield chromium
    chromium.resize(1200, 900)
    assert chromium.problems() == []


@pytest.fixture(scope="session")
def work(tmp_path_factory):
    """A real build, with a repeated pair, and with markup in its texts."""
    folder = tmp_path_factory.mktemp("report")
    for language, odd in {
        "de": "Kein <b>Quux</b> </script>",
        "en": "No <b>quux</b> </script>",
    }.items():
        for part, size in {"train": 300, "dev": 15, "test": 15}.items():
            lines = (ROOT / f"corpora/demo/{part}.{language}").read_text("utf-8").splitlines()
            lines = lines[:size] + {"train": [odd, odd], "dev": [], "test": [odd, ""]}[part]
            (folder / f"{part}.{language}").write_text("\n".join([*lines, ""]), "utf-8")
    settings = "SRC=de TGT=en TRAIN=train DEV=dev TEST=test WORK=work LM_ORDER=3 CLASSES=0"
    run("mt-make", "-j2", *settings.split(), "TUNE_FLAGS=--rounds 1", cwd=folder)
    return folder / "work"
