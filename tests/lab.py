"""Real JupyterLab on loopback, with none of the user's settings, in headless Chromium."""

import ast
import contextlib
import json
import os
import secrets
import shutil
import subprocess
import sys
import time
from pathlib import Path

import nbformat
from playwright.sync_api import expect, sync_playwright

CHROMIUM = next(
    filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None
)
PATIENCE_SECONDS = 60
WINDOW = {"width": 1280, "height": 720}

_SERVER_OPTIONS = [
    "--ip=127.0.0.1",
    "--port=0",
    "--no-browser",
    "--allow-root",
    "--expose-app-in-browser",
    # Each of these would otherwise ask the internet, or search the machine.
    "--LabApp.news_url=None",
    "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
    "--LabApp.extension_manager=readonly",
    "--LanguageServerManager.autodetect=False",
]
_SETTINGS = {
    "@jupyterlab/apputils-extension:notification": {"fetchNews": "false"},
    "@jupyterlab/apputils-extension:themes": {"adaptive-theme": True},
    "@jupyterlab/notebook-extension:tracker": {"windowingMode": "none"},
}
_BROWSER_OPTIONS = ["--disable-gpu", "--disable-quic", "--no-proxy-server"]
_ONLY_LOOPBACK = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"

_STARTED = "() => window.jupyterapp?.restored.then(() => true)"
_FRONT = "jupyterapp.shell.currentWidget"
_KERNEL = f"{_FRONT}?.sessionContext?.session?.kernel"
_OPEN = """async path => {
    const panel = await jupyterapp.commands.execute("docmanager:open", {path});
    await panel.revealed;
    while (jupyterapp.shell.currentWidget !== panel) await new Promise(requestAnimationFrame);
    return panel.id;
}"""
_REWRITE = f"""([index, source]) => {{
    {_FRONT}.content.activeCellIndex = index;
    {_FRONT}.content.activeCell.model.sharedModel.source = source;
}}"""
_EXECUTE = f"""async ([code, expression]) => {{
    const request = {_KERNEL}.requestExecute({{code, user_expressions: {{expression}}}});
    return (await request.done).content;
}}"""


def private_environment(folder):
    """Variables that keep Jupyter and IPython inside a folder."""
    names = "JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR"
    return {name: str(Path(folder, name.lower())) for name in names}


@contextlib.contextmanager
def running(folder):
    """A `Lab` that keeps all its files in `folder`."""
    with (
        _server(Path(folder)) as (url, token),
        sync_playwright() as playwright,
        chromium(playwright) as browser,
    ):
        yield Lab(Path(folder), url, token, browser)


def chromium(playwright):
    expect.set_options(timeout=1000 * PATIENCE_SECONDS)
    options = [*_BROWSER_OPTIONS, _ONLY_LOOPBACK]
    return playwright.chromium.launch(executable_path=CHROMIUM, args=options)


@contextlib.contextmanager
def _server(folder):
    token, private = secrets.token_hex(), private_environment(folder)
    for plugin, settings in _SETTINGS.items():
        name = f"lab/user-settings/{plugin.replace(':', '/')}.jupyterlab-settings"
        path = Path(private["JUPYTER_CONFIG_DIR"], name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(settings))
    command = [sys.executable, "-m", "jupyterlab", *_SERVER_OPTIONS]
    environment = {**os.environ, **private, "JUPYTER_TOKEN": token}
    with (folder / "server.log").open("w") as log:
        server = subprocess.Popen(command, cwd=folder, env=environment, stdout=log, stderr=log)
    try:
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not (url := _address(Path(private["JUPYTER_RUNTIME_DIR"]))):
            alive = server.poll() is None and time.monotonic() < deadline
            assert alive, (folder / "server.log").read_text()
            time.sleep(0.1)
        yield url, token
    finally:
        server.terminate()
        server.wait(PATIENCE_SECONDS)


def _address(runtime):
    for path in runtime.glob("jpserver-*.json"):
        with contextlib.suppress(ValueError):
            return json.loads(path.read_text())["url"]
    return None


class Lab:
    """One page, since loading JupyterLab takes seconds. It notes its requests and script errors."""

    def __init__(self, folder, url, token, browser):
        self.folder, self.url, self.requests, self.errors = folder, url, [], []
        self.page = browser.new_page(
            viewport=WINDOW, permissions=["clipboard-read", "clipboard-write"]
        )
        self.page.set_default_timeout(1000 * PATIENCE_SECONDS)
        self.page.on("request", lambda request: self.requests.append(request.url))
        self.page.on("pageerror", lambda error: self.errors.append(error.stack))
        self.page.goto(f"{url}lab?token={token}")
        self.page.wait_for_function(_STARTED)

    def open(self, *cells):
        """A new notebook of code cells, which have been told to run."""
        name = f"{secrets.token_hex(4)}.ipynb"
        notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, cells)))
        notebook.metadata.kernelspec = {"name": "python3", "display_name": "Python 3"}
        nbformat.write(notebook, self.folder / name)
        opened = self.reopen(name)
        opened.command("notebook:run-all-cells")
        return opened

    def reopen(self, name):
        """A notebook that is in the folder, as it was saved, in front of any others."""
        panel = self.page.locator(f"#{self.page.evaluate(_OPEN, name)}")
        self.page.wait_for_function(f"() => {_KERNEL}?.status === 'idle'")
        return Notebook(panel, self.folder / name)

    def reload(self):
        self.page.reload()
        self.page.wait_for_function(_STARTED)


class Notebook:
    """The notebook that is in front."""

    def __init__(self, panel, path):
        self.page, self.panel, self.path = panel.page, panel, path

    def explorer(self, index):
        return self.panel.locator(".amazons-explorer").nth(index)

    def command(self, name):
        self.page.evaluate("name => jupyterapp.commands.execute(name).then(() => {})", name)

    def session(self, method):
        self.page.evaluate(f"() => {_FRONT}.sessionContext.{method}().then(() => {{}})")

    def close(self):
        self.page.evaluate(f"() => {_FRONT}.dispose()")

    def sources(self):
        return self.page.evaluate(f"() => {_FRONT}.model.sharedModel.cells.map(c => c.source)")

    def run(self, index, source):
        """Put other code in a cell, and run it."""
        self.page.evaluate(_REWRITE, [index, source])
        self.command("notebook:run-cell")

    def python(self, expression="None", *, first=""):
        """Run the statements `first` in the kernel, then give the text of an expression."""
        reply = self.page.evaluate(_EXECUTE, [first, f"str({expression})"])
        assert reply["status"] == "ok", reply
        result = reply["user_expressions"]["expression"]
        assert result["status"] == "ok", result
        return ast.literal_eval(result["data"]["text/plain"])


def control(explorer, action, value=None):
    """What sends this message when it is clicked."""
    chosen = "" if value is None else f'[data-value="{value}"]'
    return explorer.locator(f'[data-do="{action}"]{chosen}')
