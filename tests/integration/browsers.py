"""Real browsers: Chromium through WebDriver, and Firefox through Marionette, which has the same commands."""
import json
import os
import re
import socket
import subprocess
import time
import urllib.request

ENTER, TAB, PAGE_DOWN, CONTROL, ESCAPE, DOWN = "\ue007", "\ue004", "\ue00f", "\ue009", "\ue00c", "\ue015"


class Browser:
    """A subclass has `send`, for a command by its name in Marionette."""

    def open(self, url):
        self.send("Navigate", url="about:blank")
        self.send("Navigate", url=url)

    def value(self, expression, *arguments):
        """After the page has had two frames, in which it handles a new address and draws its arrows."""
        script = ("const done = arguments[arguments.length - 1], [first, second] = arguments;"
                  "const all = (selector) => [...document.querySelectorAll(selector)];"
                  "const one = (selector) => document.querySelector(selector);"
                  "requestAnimationFrame(() => requestAnimationFrame(() => setTimeout(() => "
                  f"Promise.resolve().then(() => ({expression})).then((value) => done({{value}}), "
                  "(error) => done({error: String(error)})), 20)))")
        answer = self.send("ExecuteAsyncScript", script=script, args=list(arguments))
        assert "error" not in answer, answer["error"]
        return answer.get("value")

    def texts(self, selector):
        return self.value("all(first).map(node => node.textContent)", selector)

    def act(self, kind, actions):
        self.send("PerformActions", actions=[{"type": kind, "id": kind, "actions": actions}])
        self.value("null")

    def press(self, keys):
        for key in keys:
            self.act("key", [{"type": kind, "value": key} for kind in ("keyDown", "keyUp")])

    def press_together(self, *keys):
        self.act("key", [{"type": kind, "value": key} for kind in ("keyDown", "keyUp") for key in keys])

    def point_at(self, selector):
        x, y = self.value("(({left, right, top}) => [(left + right) / 2, top + 8])(one(first).getBoundingClientRect())",
                          selector)
        return {"type": "pointerMove", "x": int(x), "y": int(y)}

    def click(self, selector):
        self.value("one(first).scrollIntoView({block: 'center'})", selector)
        self.drag(selector, selector)

    def drag(self, start, end):
        self.act("pointer", [self.point_at(start), {"type": "pointerDown", "button": 0}, self.point_at(end),
                             {"type": "pointerUp", "button": 0}])


class Chromium(Browser):
    PATHS = {"Navigate": "url", "ExecuteAsyncScript": "execute/async", "PerformActions": "actions", "Back": "back",
             "ExecuteScript": "execute/sync",
             "Refresh": "refresh", "SwitchToFrame": "frame",
             "Log": "se/log", "DevTools": "goog/cdp/execute"}

    def __init__(self, cleanups):
        driver = cleanups.enter_context(
            subprocess.Popen(["chromedriver", "--port=0"], stdout=subprocess.PIPE, text=True))
        cleanups.callback(driver.terminate)
        started = next(line for line in driver.stdout if "successfully" in line)
        self.url = "http://127.0.0.1:" + re.search(r"port (\d+)", started)[1] + "/session"
        flags = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
                 "--disable-component-update", "--disable-sync", "--disable-smooth-scrolling"]
        options = {"goog:chromeOptions": {"args": flags + ["--no-sandbox"] * (os.geteuid() == 0)},
                   "goog:loggingPrefs": {"browser": "ALL", "performance": "ALL"}}
        self.url += "/" + self.request("", {"capabilities": {"alwaysMatch": options}})["sessionId"]
        cleanups.callback(self.request, "", None, "DELETE")
        self.devtools("Browser.grantPermissions", permissions=["clipboardReadWrite", "clipboardSanitizedWrite"])

    def request(self, path, body, method="POST"):
        data = None if body is None else json.dumps(body).encode()
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with opener.open(urllib.request.Request(self.url + path, data, method=method)) as answer:
            return json.load(answer)["value"]

    def send(self, command, **parameters):
        return self.request("/" + self.PATHS[command], parameters)

    def devtools(self, command, **parameters):
        return self.send("DevTools", cmd=command, params=parameters)

    def resize(self, width, height):
        self.devtools("Emulation.setDeviceMetricsOverride", width=width, height=height, deviceScaleFactor=1,
                      mobile=False)


class Firefox(Browser):
    def __init__(self, cleanups, profile):
        profile.mkdir()
        (profile / "user.js").write_text('user_pref("marionette.port", 0);\n'
                                         'user_pref("general.smoothScroll", false);\n')
        process = cleanups.enter_context(subprocess.Popen(
            ["firefox-esr", "--headless", "--marionette", "--profile", profile],
            env={**os.environ, "HOME": str(profile)}, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL))
        cleanups.callback(process.terminate)
        port = profile / "MarionetteActivePort"
        while process.poll() is None and not (port.exists() and port.read_text()):
            time.sleep(0.1)
        connection = cleanups.enter_context(socket.create_connection(("127.0.0.1", int(port.read_text())), timeout=120))
        self.stream = cleanups.enter_context(connection.makefile("rwb"))
        self.receive()
        self.send("NewSession")
        self.send("SetWindowRect", width=1280, height=900)

    def receive(self):
        length = b"".join(iter(lambda: self.stream.read(1) or b":", b":"))
        return json.loads(self.stream.read(int(length)))

    def send(self, command, **parameters):
        message = json.dumps([0, 1, f"WebDriver:{command}", parameters]).encode()
        self.stream.write(b"%d:%s" % (len(message), message))
        self.stream.flush()
        _, _, error, result = self.receive()
        assert error is None, error
        return result.get("value")
