"""Headless Chromium, driven through its DevTools protocol over a pair of pipes."""

import base64
import fcntl
import json
import os
import subprocess
import tempfile
from pathlib import Path

from support import ROOT, Case

UNPACKED = ROOT / ".deps/debian/usr"
PROGRAM = "lib/chromium/chromium-headless-shell"
FRAMES = "new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))"
READY = """new Promise(function wait(done) {
  document.body?.ariaBusy === "false" ? done() : setTimeout(wait, 5, done);
})"""


class Browser:
    def __init__(self):
        found = [usr / PROGRAM for usr in (Path("/usr"), UNPACKED) if (usr / PROGRAM).exists()]
        assert found, "this needs Debian's chromium-headless-shell, which scripts/test.sh fetches"
        self.profile = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        orders, replies = os.pipe(), os.pipe()

        def attach():
            ends = [fcntl.fcntl(end, fcntl.F_DUPFD, 5) for end in (orders[0], replies[1])]
            os.dup2(ends[0], 3)
            os.dup2(ends[1], 4)

        # Its sandbox works neither as root nor unpacked, and it opens only the tests' own files.
        options = ["--no-sandbox", "--disable-gpu", "--disable-dev-shm-usage"]
        options += ["--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND"]
        libraries = ":".join(map(str, UNPACKED.glob("lib/*-linux-gnu/**/")))
        self.process = subprocess.Popen(
            [found[0], *options, "--remote-debugging-pipe", f"--user-data-dir={self.profile.name}"],
            env={**os.environ, "LD_LIBRARY_PATH": libraries},
            preexec_fn=attach,
            close_fds=False,
            stderr=subprocess.DEVNULL,
        )
        os.close(orders[0])
        os.close(replies[1])
        self.orders, self.replies = orders[1], replies[0]
        self.unread, self.count, self.session, self.complaints = b"", 0, {}, []
        target = self.call("Target.createTarget", url="about:blank", width=1320, height=900)
        self.session = self.call("Target.attachToTarget", **target, flatten=True)
        for domain in "Page", "Runtime", "Log":
            self.call(f"{domain}.enable")

    def close(self):
        """It ends once its pipe does."""
        os.close(self.orders)
        self.process.wait()
        os.close(self.replies)
        self.profile.cleanup()

    def receive(self):
        while b"\0" not in self.unread:
            more = os.read(self.replies, 1 << 20)
            assert more, "the browser has ended"
            self.unread += more
        text, self.unread = self.unread.split(b"\0", 1)
        message = json.loads(text)
        kinds = "Runtime.exceptionThrown", "Runtime.consoleAPICalled", "Log.entryAdded"
        if message.get("method") in kinds:
            self.complaints.append(message["params"])
        return message

    def send(self, method, **params):
        self.count += 1
        order = {"id": self.count, "method": method, "params": params, **self.session}
        os.write(self.orders, json.dumps(order).encode() + b"\0")

    def call(self, method, **params):
        self.send(method, **params)
        while (message := self.receive()).get("id") != self.count:
            pass
        assert "error" not in message, message
        return message["result"]

    def run(self, script):
        reply = self.call(
            "Runtime.evaluate", expression=script, awaitPromise=True, returnByValue=True
        )
        assert "exceptionDetails" not in reply, (script, reply)
        return reply["result"].get("value")

    def open(self, path):
        self.send("Page.navigate", url=path.as_uri())
        while self.receive().get("method") != "Page.loadEventFired":
            pass
        self.run(READY)
        self.run(FRAMES)

    def find(self, selector):
        """A script that gives the matching elements, other than those of hidden tabs."""
        found = f"[...document.querySelectorAll({json.dumps(selector)})]"
        return f"{found}.filter((node) => !node.closest('[hidden]'))"

    def texts(self, selector):
        return self.run(f"{self.find(selector)}.map((node) => node.textContent)")

    def rows(self, within=".list"):
        cells = "[...row.cells].map((cell) => cell.textContent)"
        return self.run(f"{self.find(f'{within} tbody tr')}.map((row) => {cells})")

    def act(self, selector, action, text=""):
        """Runs the action on the first matching `node` whose text starts so."""
        starts = f"(node) => node.textContent.startsWith({json.dumps(text)})"
        self.run(f"{{ const node = {self.find(selector)}.find({starts}); {action}; }} {FRAMES}")

    def click(self, selector, text=""):
        self.act(selector, "node.click()", text)

    def search(self, text, within="main"):
        typed = f"node.value = {json.dumps(text)}; node.dispatchEvent(new Event('input'))"
        self.act(f"{within} input[type=search]", typed)

    def choose(self, label):
        chosen = "node.selected = true; node.parentNode.dispatchEvent(new Event('change'))"
        self.act("option", chosen, label)

    def pixels(self, scheme):
        """The whole page as a PNG file, in the light or the dark scheme."""
        features = [{"name": "prefers-color-scheme", "value": scheme}]
        self.call("Emulation.setEmulatedMedia", features=features)
        shot = self.call("Page.captureScreenshot", captureBeyondViewport=True)
        return base64.b64decode(shot["data"])


class PageCase(Case):
    """Each test fails if its pages wrote to the console, or if a user's text became markup."""

    @classmethod
    def setUpClass(cls):
        cls.page = Browser()
        cls.addClassCleanup(cls.page.close)

    def setUp(self):
        super().setUp()
        self.page.complaints.clear()

    def tearDown(self):
        self.assertEqual(self.page.run("document.querySelectorAll('img, u').length"), 0)
        self.assertEqual(self.page.complaints, [])

    def show(self, *words, status=0):
        self.last = self.taro(
            *words, "--html=page.html", status=status, encoding="utf-8", errors="replace"
        )
        self.page.open(self.folder / "page.html")

    def figures(self):
        return dict(
            zip(self.page.texts(".figure :first-child"), self.page.texts(".figure b"), strict=True)
        )
