"""The HTML report, in a real browser."""

import html
import json
import re
import struct
import subprocess
from pathlib import Path

import pytest

MARKUP = '<img src=x id=injected><!--"&.spv'

# A reader uses the page, and this leaves what it has seen where the test finds it.
SCRIPT = """<script>
const texts = selector => [...document.querySelectorAll(selector)].map(e => e.textContent);
const click = (selector, text) =>
  [...document.querySelectorAll(selector)].find(e => e.textContent.includes(text)).click();
READER
document.body.replaceChildren(Object.assign(document.createElement("output"),
                                            {textContent: JSON.stringify(seen)}));
</script>"""

READER = """
const seen = {names: texts("#rows td:first-child"), bars: texts("#sizes .bar").length};
click("th button", "Bytes in");
seen.descending = texts("#rows td:first-child");
click("th button", "Bytes in");
seen.ascending = texts("#rows td:first-child");
click("#rows button", "large");
seen.remarks = texts("#detail li");
seen.code = texts("#detail pre");
seen.nested = texts(".region.Loop .region.If").length;
seen.jumps = texts(".jump");
click(".flow button", "Loop");
seen.chosen = texts(".chosen");
seen.injected = document.querySelectorAll("#injected").length;
"""

READER_OF_MANY = """
const seen = {first_rows: texts("#rows tr").length};
click("#more", "Show more");
seen.more_rows = texts("#rows tr").length;
Object.assign(document.getElementById("filter"), {value: "largest"}).oninput();
click("#rows button", "largest");
seen.largest = {listings: texts("#detail pre").length, remarks: texts("#detail li").length};
"""


@pytest.fixture
def read_in_browser(tool, tmp_path):
    def read(page, reader):
        script = SCRIPT.replace("READER", reader)
        Path("used.html").write_text(page.replace("</body>", script + "</body>"))
        browser = [tool("chromium"), "--headless", "--no-sandbox", "--disable-gpu", "--dump-dom"]
        browser += ["--disable-background-networking", f"--user-data-dir={tmp_path / 'profile'}"]
        dom = subprocess.check_output([*browser, (tmp_path / "used.html").as_uri()], text=True)
        return json.loads(html.unescape(re.search("<output>(.*)</output>", dom)[1]))

    return read


def test_the_report_works_in_a_browser_and_names_stay_text(
    whittle, ok, shader, read_in_browser, request
):
    is_windows = request.config.getoption("--target") == "windows-x86_64"
    markup = "&lt;'.spv" if is_windows else MARKUP
    Path("src").mkdir()
    Path("src/large.spv").write_bytes(shader.read_bytes().replace(b"blur.comp", b"</script>"))
    ok("-O", shader, "-o", f"src/{markup}")
    Path("src/wrong.spv").write_text("text")
    assert whittle("-O", "src", "-o", "out", "--report", "report.html").returncode == 1
    page = Path("report.html").read_text()
    assert not re.search(r"https?:|<link|<script src", page)

    seen = read_in_browser(page, READER)

    failed, small, large = "out/wrong.spv", f"out/{markup}", "out/large.spv"
    assert seen["names"] == seen["ascending"] == [failed, small, large]
    assert seen["descending"] == [failed, large, small]
    assert seen["injected"] == 0
    assert seen["bars"] == 4
    assert any(remark.startswith("</script>:10: done") for remark in seen["remarks"])
    assert ["FunctionCall" in code for code in seen["code"]] == [True, False]
    assert seen["nested"] >= 2
    assert seen["jumps"] == ["break", "continue"] * 2
    assert [line.split()[0] for line in seen["chosen"]] == ["Loop"]


@pytest.mark.only_on("native")
def test_a_report_of_many_modules_has_the_code_that_matters(ok, shader, output_of, read_in_browser):
    small = output_of("--specialize=COUNT=1", "--strip-debug", shader)
    small = small.replace(struct.pack("<f", 1.5), b"GAIN")
    Path("src").mkdir()
    for index in range(2100):
        Path(f"src/m{index:04}.spv").write_bytes(small.replace(b"GAIN", struct.pack("<f", index)))
    shader.rename("src/the-largest.spv")
    ok("-O", "src", "-o", "out", "--report=report.html")
    page = Path("report.html").read_text()
    seen = read_in_browser(page, READER_OF_MANY)
    assert (seen["first_rows"], seen["more_rows"]) == (500, 1000)
    assert seen["largest"]["listings"] == 2
    assert seen["largest"]["remarks"] > 0


def test_modules_that_are_alike_share_their_code_and_remarks(ok, shader):
    Path("v.json").write_text('{"COUNT": [1, 2, 3], "99": [0, 1]}')
    ok("--variants=v.json", shader, "-o", "out", "--report=report.html")
    page = Path("report.html").read_text()
    assert page.count(".main -> void") == 1 + 3
    assert page.count("inlined function 'twice'") == 1
