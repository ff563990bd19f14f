"""Headless Chromium, driven through the DevTools protocol on a pipe."""

import base64
import json
import os
import shutil
import subprocess

CHROMIUM = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
FLAGS = [
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--remote-debugging-pipe",
    "--window-size=1500,900",
    *(["--no-sandbox"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []),
]
NEXT_PAINT = "new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(() => done())))"
READY = """new Promise((done) => {
    const timer = setInterval(() => document.body.dataset.ready && done(clearInterval(timer)), 10);
    setTimeout(done, 30000);
})"""


class Browser:
    def __init__(self, profile):
        # Chromium reads its commands from descriptor 3, and answers on 4.
        shell = ["sh", "-c", 'exec "$@" 3<&0 4>&1 0</dev/null 1>&2', "sh"]
        self.process = subprocess.Popen(
            [*shell, CHROMIUM, *FLAGS, f"--user-data-dir={profile}", "about:blank"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        )
        self.events, self._unread, self._session = [], b"", {}
        target = self.send("Target.createTarget", url="about:blank")
        self._session = self.send("Target.attachToTarget", **target, flatten=True)
        for domain in ("Page", "Runtime", "Log"):
            self.send(f"{domain}.enable")

    def close(self):
        self.process.terminate()
        self.process.communicate()

    def send(self, method, **params):
        message = {"id": 1, "method": method, "params": params, **self._session}
        self.process.stdin.write(json.dumps(message).encode() + b"\0")
        self.process.stdin.flush()
        while "id" not in (answer := self._receive()):
            self.events.append(answer)
        assert "error" not in answer, answer
        return answer["result"]

    def _receive(self):
        while b"\0" not in self._unread:
            self._unread += (piece := self.process.stdout.read1(1 << 20))
            assert piece, "Chromium has ended"
        message, self._unread = self._unread.split(b"\0", 1)
        return json.loads(message)

    def open(self, path):
        self.events.clear()
        self.send("Page.navigate", url=path.as_uri())
        while not any(event["method"] == "Page.loadEventFired" for event in self.events):
            self.events.append(self._receive())
        self.evaluate(READY)
        self.evaluate(NEXT_PAINT)

    def evaluate(self, expression):
        """Also fails if the page has had an error, or has tried to load anything."""
        answer = self.send("Runtime.evaluate", expression=expression, returnByValue=True, awaitPromise=True)
        faults = [e for e in self.events if e["method"] in ("Runtime.exceptionThrown", "Log.entryAdded")]
        assert not faults and "exceptionDetails" not in answer, (faults, answer)
        return answer["result"].get("value")

    def text(self, selector):
        return self.evaluate(f"document.querySelector({selector!r}).innerText")

    def click(self, selector, text="", across=0.5, down=0.5):
        """With the mouse, on the first match that holds the text."""
        box = self.evaluate(f"""{{
            const all = [...document.querySelectorAll({selector!r})];
            const found = all.find((element) => element.textContent.includes({text!r}));
            found.scrollIntoView({{ block: "nearest" }});
            found.getBoundingClientRect().toJSON();
        }}""")
        x, y = int(box["x"] + 0.5) + box["width"] * across, int(box["y"] + 0.5) + box["height"] * down
        for kind in ("mouseMoved", "mousePressed", "mouseReleased"):
            self.send("Input.dispatchMouseEvent", type=kind, x=x, y=y, button="left", clickCount=1)
        self.evaluate(NEXT_PAINT)

    def press(self, key):
        self.send("Input.dispatchKeyEvent", type="keyDown", key=key)
        self.evaluate(NEXT_PAINT)

    def canvas_png(self):
        return base64.b64decode(self.evaluate("document.getElementById('target').toDataURL()").split(",")[1])

    def screenshot(self, path):
        path.write_bytes(base64.b64decode(self.send("Page.captureScreenshot")["data"]))
