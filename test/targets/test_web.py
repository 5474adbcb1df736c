"""The npm package under Node.js, and the page of examples/web in a browser."""

import functools
import http.server
import os
import subprocess
import threading
from pathlib import Path

import pytest

from devtool.cmake import toolchain_path
from devtool.packages import DIST

pytestmark = pytest.mark.only_on("wasm")

DROP = """([name, bytes]) => {
  const dataTransfer = new DataTransfer();
  dataTransfer.items.add(new File([new Uint8Array(bytes)], name));
  document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
}"""


def test_the_installed_package_has_the_module_and_the_command(results, tmp_path):
    def run(*command):
        environment = os.environ | toolchain_path("wasm") | {"WHITTLE_TEST_MODULES": str(results)}
        subprocess.run(command, cwd=tmp_path, env=environment, check=True)

    (tmp_path / "package.json").write_text("{}")
    run("npm", "install", "--offline", "--no-audit", *DIST.glob("whittle-*.tgz"))
    (tmp_path / "test.mjs").write_text((Path(__file__).parent / "interface.mjs").read_text())
    run("node", "--test", "test.mjs")
    run("npx", "--offline", "whittle", "-O", results / "input.spv", "-o", "out.spv")
    assert (tmp_path / "out.spv").read_bytes() == (results / "default.spv").read_bytes()


@pytest.fixture
def site():
    """The address of the page, and the list of the requests that it makes."""
    requests = []

    class Handler(http.server.SimpleHTTPRequestHandler):
        def log_message(self, *_):
            requests.append(self.requestline)

    handler = functools.partial(Handler, directory=DIST / "web")
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever).start()
        yield f"http://127.0.0.1:{server.server_port}/", requests
        server.shutdown()


def test_the_page_optimizes_what_is_dropped_and_sends_nothing(site, results, tool):
    from playwright.sync_api import sync_playwright

    address, requests = site
    module = (results / "input.spv").read_bytes()
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=tool("chromium")).new_page()
        page.goto(address)
        page.locator("#status").wait_for(state="detached")
        requests.clear()
        page.context.on("request", lambda request: requests.append(request.url))

        def downloaded():
            with page.expect_download() as download:
                page.get_by_text("Download").click()
            return download.value.suggested_filename, download.value.path().read_bytes()

        page.evaluate(DROP, ["a.spv", list(module)])
        wanted = (results / "default.spv").read_bytes()
        assert downloaded() == ("a.opt.spv", wanted)
        sizes = page.locator("td").all_inner_texts()[1:3]
        assert sizes == [f"{len(module):,}", f"{len(wanted):,}"]

        page.fill("#flags", "-Os  --strip-debug")
        page.press("#flags", "Enter")
        assert downloaded()[1] == (results / "small.spv").read_bytes()

        name = "<img src=x>.spv"
        page.set_input_files("#files", {"name": name, "mimeType": "", "buffer": b"text"})
        assert "SPIR-V" in page.locator(".fault").inner_text()
        assert page.locator("tr:last-child td").all_inner_texts()[0] == name
    assert [request for request in requests if not request.startswith("blob:")] == []


def test_asking_for_threads_gets_a_warning(whittle, blur):
    assert "only one thread" in whittle("-j4", "in.spv", "-o", "out/").stderr
