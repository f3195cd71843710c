"""Headless Chromium, driven over its debugging pipe, so that no port or driver is needed."""

import base64
import itertools
import json
import os
import shutil
import subprocess

CHROMIUM = next(filter(None, map(shutil.which, ("chromium", "chromium-browser"))), None)
FLAGS = (
    "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking "
    "--disable-component-update --disable-sync --remote-debugging-pipe"
)
KEYS = {"Enter": (13, "\r"), "Tab": (9, ""), "/": (191, "/")}
DRAWN = """(async () => {
  const frame = () => new Promise(r => requestAnimationFrame(() => setTimeout(r)));
  do await frame(); while (document.querySelector("[aria-busy]"));
  await frame();
})()"""


class Browser:
    def __init__(self, profile):
        flags = [*FLAGS.split(), f"--user-data-dir={profile}"]
        flags += ["--no-sandbox"] * (os.geteuid() == 0)  # it will not start as root otherwise
        # Chromium reads descriptor 3 and writes descriptor 4.
        command = ["sh", "-c", 'exec "$@" 3<&0 4>&1 </dev/null >/dev/null 2>&1', "-", CHROMIUM]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        self._process = subprocess.Popen([*command, *flags], **pipes)
        self._numbers, self._unread, self._session, self.events = itertools.count(1), b"", {}, []
        target = self.call("Target.createTarget", url="about:blank")
        self._session = self.call("Target.attachToTarget", **target, flatten=True)
        for domain in ("Page", "Runtime", "Network", "Log"):
            self.call(f"{domain}.enable")
        self.resize(1200, 900)

    def close(self):
        self._process.stdin.close()
        self._process.wait(60)

    def call(self, method, **params):
        number = next(self._numbers)
        message = {"id": number, "method": method, "params": params} | self._session
        self._process.stdin.write(json.dumps(message).encode() + b"\0")
        self._process.stdin.flush()
        while (reply := self._read()).get("id") != number:
            pass
        assert "error" not in reply, reply
        return reply["result"]

    def _read(self):
        while b"\0" not in self._unread:
            chunk = self._process.stdout.read1()
            assert chunk, "Chromium has ended"
            self._unread += chunk
        text, _, self._unread = self._unread.partition(b"\0")
        self.events.append(json.loads(text))
        return self.events[-1]

    def seen(self, method):
        return [event["params"] for event in self.events if event.get("method") == method]

    def open(self, path, fragment=""):
        for url in ("about:blank", path.as_uri() + fragment):
            self._load("Page.navigate", url=url)

    def reload(self):
        self._load("Page.reload")

    def _load(self, method, **params):
        self.events.clear()
        self.call(method, **params)
        while not self.seen("Page.loadEventFired"):
            self._read()

    def back(self):
        self.value(
            "new Promise(r => { addEventListener('popstate', r); history.back(); }).then(() => 0)"
        )

    def problems(self):
        """Exceptions, refusals by the page's policy, and requests for anything but the page."""
        requests = self.seen("Network.requestWillBeSent")[1:]
        return self.seen("Runtime.exceptionThrown") + self.seen("Log.entryAdded") + requests

    def value(self, expression):
        """Once the page has been drawn."""
        script = f"{DRAWN}.then(() => ({expression}))"
        reply = self.call(
            "Runtime.evaluate", expression=script, awaitPromise=True, returnByValue=True
        )
        assert "exceptionDetails" not in reply, reply
        return reply["result"].get("value")

    def each(self, selector, expression="e.textContent"):
        return self.value(f"[...document.querySelectorAll({selector!r})].map(e => {expression})")

    def choose(self, selector, value):
        event = "new Event('input', {bubbles: true})"
        self.each(selector, f"(e.value = {json.dumps(value)}, e.dispatchEvent({event}))")

    def press(self, key):
        code, text = KEYS[key]
        for kind in ("keyDown", "keyUp"):
            self.call(
                "Input.dispatchKeyEvent", type=kind, key=key, windowsVirtualKeyCode=code, text=text
            )

    def resize(self, width, height):
        size = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
        self.call("Emulation.setDeviceMetricsOverride", **size)

    def screenshot(self, path):
        self.value("0")
        path.write_bytes(base64.b64decode(self.call("Page.captureScreenshot")["data"]))
