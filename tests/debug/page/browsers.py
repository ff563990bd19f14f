"""Headless browsers, driven with real mouse and key events: Chromium on a pipe, and Firefox by Marionette."""

import base64
import io
import json
import os
import shutil
import socket
import subprocess
import time

import numpy as np
from PIL import Image


def _find(*names):
    return next(filter(None, map(shutil.which, names)), None) if os.name == "posix" else None


CHROMIUM, FIREFOX = _find("chromium", "chromium-browser", "google-chrome"), _find("firefox-esr", "firefox")
# Until the page has loaded, has every answer that it asked for, and has painted.
SETTLED = """new Promise((done) => {
    const isBusy = () => !document.body?.dataset.ready || document.querySelector("[aria-busy=true]");
    const afterPainting = () => requestAnimationFrame(() => requestAnimationFrame(() => done()));
    const check = () => (isBusy() ? setTimeout(check, 5) : afterPainting());
    setTimeout(check);
    setTimeout(done, 60000);
})"""


class Browser:
    """Subclasses have `close`, `evaluate`, `_load`, `reload`, `resize`, `_mouse`, `_key` and `_png`."""

    def open(self, address):
        self._load("about:blank")  # or else the same address would keep its history
        self._load(address if isinstance(address, str) else address.as_uri())
        self.settle()

    def settle(self):
        self.evaluate(SETTLED)

    def back(self):
        self.evaluate(
            "new Promise((done) => { addEventListener('popstate', () => done()); history.back(); })"
        )
        self.settle()

    def text(self, selector):
        return self.evaluate(f"document.querySelector({selector!r}).innerText")

    def box(self, selector, text="", scroll=False):
        """Of the first match that holds the text. `seen` is whether its middle can be clicked."""
        return self.evaluate(f"""(() => {{
            const all = [...document.querySelectorAll({selector!r})];
            const found = all.find((element) => element.textContent.includes({text!r}));
            if ({int(scroll)}) found.scrollIntoView({{ block: "nearest", inline: "nearest" }});
            const box = found.getBoundingClientRect();
            const uppermost = document.elementFromPoint(box.x + box.width / 2, box.y + box.height / 2);
            return {{ ...box.toJSON(), seen: found.contains(uppermost) }};
        }})()""")

    def click(self, selector, text=""):
        box = self.box(selector, text, scroll=True)
        assert box["seen"], f"{selector} {text} is out of reach"
        self.drag([(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)])

    def point_of(self, x, y, size=(640, 480)):
        """Where a pixel of the picture is in the window."""
        box = self.box("#picture")
        return (
            int(box["x"] + 0.5) + (x + 0.5) * box["width"] / size[0],
            int(box["y"] + 0.5) + (y + 0.5) * box["height"] / size[1],
        )

    def click_pixel(self, *pixel, **size):
        self.drag([self.point_of(*pixel, **size)])

    def hover(self, point):
        self._mouse("move", *map(int, point))
        self.settle()

    def drag(self, points):
        first, *rest = [tuple(map(int, point)) for point in points]
        for step in [("move", *first), ("down", *first), *(("move", *point) for point in rest)]:
            self._mouse(*step)
        self._mouse("up", *(rest[-1] if rest else first))
        self.settle()

    def press(self, *keys):
        """Such as "a", "ArrowUp" or "Shift+Tab"."""
        for key in keys:
            modifier, _, name = key.rpartition("+") if len(key) > 1 else ("", "", key)
            self._key(name, modifier)
        self.settle()

    def fill(self, selector, text):
        self.click(selector)
        self.press("Control+a", *text or ["Backspace"])

    def focused(self):
        return self.evaluate("document.activeElement.dataset.key ?? document.activeElement.id")

    def tab_to(self, key):
        for _ in range(80):
            self._key("Tab", "")
            if self.focused() == key:
                return
        raise AssertionError(f"Tab never reaches {key}")

    def picture(self):
        png = base64.b64decode(self.evaluate("document.getElementById('target').toDataURL()").split(",")[1])
        return np.asarray(Image.open(io.BytesIO(png)).convert("RGB"))

    def screenshot(self):
        return Image.open(io.BytesIO(base64.b64decode(self._png()))).convert("RGB")


class Chromium(Browser):
    FLAGS = (
        "--headless",
        "--disable-gpu",
        "--disable-quic",
        "--no-first-run",
        "--disable-background-networking",
        "--disable-component-update",
        "--disable-sync",
        "--remote-debugging-pipe",
        *(["--no-sandbox"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []),
    )
    KEY_CODES = {"Backspace": 8, "Tab": 9, "Enter": 13, "End": 35, "Home": 36, "a": 65}  # noqa: RUF012

    def __init__(self, profile):
        # Chromium reads its commands from descriptor 3, and answers on 4.
        shell = ["sh", "-c", 'exec "$@" 3<&0 4>&1 0</dev/null 1>&2', "sh"]
        self.process = subprocess.Popen(
            [*shell, CHROMIUM, *self.FLAGS, f"--user-data-dir={profile}", "about:blank"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        )
        self.events, self._unread, self._session, self._buttons = [], b"", {}, 0
        target = self.send("Target.createTarget", url="about:blank")
        self._session = self.send("Target.attachToTarget", **target, flatten=True)
        for domain in ("Page", "Runtime", "Log"):
            self.send(f"{domain}.enable")
        self.send("Emulation.setFocusEmulationEnabled", enabled=True)
        self.resize(1500, 900)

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

    def _load(self, url):
        self._navigate("Page.navigate", url=url)

    def reload(self):
        self._navigate("Page.reload")
        self.settle()

    def _navigate(self, method, **params):
        self.events.clear()
        self.send(method, **params)
        while not any(event["method"] == "Page.loadEventFired" for event in self.events):
            self.events.append(self._receive())

    def resize(self, width, height):
        size = {"width": width, "height": height}
        self.send("Emulation.setDeviceMetricsOverride", **size, deviceScaleFactor=1, mobile=False)

    def evaluate(self, expression):
        """Also fails if the page has had an error, or has tried to load anything that it may not."""
        answer = self.send("Runtime.evaluate", expression=expression, returnByValue=True, awaitPromise=True)
        faults = [
            event
            for event in self.events
            if event["method"] in ("Runtime.exceptionThrown", "Log.entryAdded")
            and not event["params"].get("entry", {}).get("url", "").endswith("/ask")  # the page shows these
        ]
        assert not faults and "exceptionDetails" not in answer, (faults, answer)
        return answer["result"].get("value")

    def _mouse(self, action, x, y):
        kind = {"move": "mouseMoved", "down": "mousePressed", "up": "mouseReleased"}[action]
        self._buttons = {"down": 1, "up": 0}.get(action, self._buttons)
        button = "left" if self._buttons or action == "up" else "none"
        self.send("Input.dispatchMouseEvent", type=kind, x=x, y=y, button=button, clickCount=1)

    def _key(self, key, modifier):
        text = "" if modifier else key if len(key) == 1 else "\r" * (key == "Enter")
        event = {
            "key": key,
            "modifiers": {"": 0, "Control": 2, "Shift": 8}[modifier],
            "windowsVirtualKeyCode": self.KEY_CODES.get(key, 0),
        }
        self.send("Input.dispatchKeyEvent", type="keyDown", text=text, **event)
        self.send("Input.dispatchKeyEvent", type="keyUp", **event)

    def _png(self):
        return self.send("Page.captureScreenshot")["data"]


class Firefox(Browser):
    KEYS = {  # noqa: RUF012
        **{"Backspace": "\ue003", "Tab": "\ue004", "Enter": "\ue007", "Shift": "\ue008", "Control": "\ue009"},
        **{"End": "\ue010", "Home": "\ue011", "ArrowLeft": "\ue012", "ArrowUp": "\ue013"},
        **{"ArrowRight": "\ue014", "ArrowDown": "\ue015"},
    }

    def __init__(self, profile):
        # It picks a free port, and looks up no names.
        (profile / "user.js").write_text(
            'user_pref("marionette.port", 0); user_pref("network.dns.disabled", true);'
        )
        self.process = subprocess.Popen(
            [FIREFOX, "--headless", "--marionette", "--no-remote", "--profile", profile],
            env=os.environ | {"HOME": str(profile)},
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
        port = profile / "MarionetteActivePort"
        while not (port.exists() and port.read_text()):
            assert self.process.poll() is None, "Firefox has ended"
            time.sleep(0.1)
        with socket.create_connection(("127.0.0.1", int(port.read_text()))) as connection:
            self._stream = connection.makefile("rwb")
        self._receive()
        self.send("NewSession")
        self.send("SetTimeouts", script=90_000)
        self.resize(1500, 950)

    def close(self):
        self._stream.close()
        self.process.terminate()
        self.process.wait()

    def send(self, command, **params):
        message = json.dumps([0, 1, f"WebDriver:{command}", params]).encode()
        self._stream.write(b"%d:%b" % (len(message), message))
        self._stream.flush()
        _, _, error, result = self._receive()
        assert not error, error
        return result

    def _receive(self):
        size = b"".join(iter(lambda: self._stream.read(1) or b":", b":"))
        return json.loads(self._stream.read(int(size)))

    def _load(self, url):
        self.send("Navigate", url=url)

    def reload(self):
        self.send("Refresh")
        self.settle()

    def resize(self, width, height):
        self.send("SetWindowRect", width=width, height=height)

    def evaluate(self, expression):
        return self.send("ExecuteScript", script=f"return {expression}", args=[])["value"]

    def _mouse(self, action, x, y):
        step = {"x": x, "y": y} if action == "move" else {"button": 0}
        actions = [{"type": f"pointer{action.title()}", **step}]
        self.send("PerformActions", actions=[{"type": "pointer", "id": "mouse", "actions": actions}])

    def _key(self, key, modifier):
        keys = [self.KEYS.get(name, name) for name in (modifier, key) if name]
        steps = [*(("keyDown", each) for each in keys), *(("keyUp", each) for each in keys[::-1])]
        actions = [{"type": kind, "value": value} for kind, value in steps]
        self.send("PerformActions", actions=[{"type": "key", "id": "keys", "actions": actions}])

    def _png(self):
        return self.send("TakeScreenshot", full=False)["value"]
