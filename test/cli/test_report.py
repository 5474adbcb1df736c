"""The HTML report, in a real browser."""

import html
import json
import re
import subprocess
from pathlib import Path

MARKUP = '<img src=x id=injected><!--"&.spv'

# Uses the page as a reader would, and leaves what it saw where the test finds it.
READER = """<script>
const texts = selector => [...document.querySelectorAll(selector)].map(e => e.textContent);
const click = (selector, text) =>
  [...document.querySelectorAll(selector)].find(e => e.textContent.includes(text)).click();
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
document.body.replaceChildren(Object.assign(document.createElement("output"),
                                            {textContent: JSON.stringify(seen)}));
</script>"""


def test_the_report_works_in_a_browser_and_names_stay_text(
    whittle, ok, tool, shader, tmp_path, request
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

    Path("used.html").write_text(page.replace("</body>", READER + "</body>"))
    browser = [tool("chromium"), "--headless", "--no-sandbox", "--disable-gpu", "--dump-dom"]
    browser += ["--disable-background-networking", f"--user-data-dir={tmp_path / 'profile'}"]
    dom = subprocess.check_output([*browser, (tmp_path / "used.html").as_uri()], text=True)
    seen = json.loads(html.unescape(re.search("<output>(.*)</output>", dom)[1]))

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
