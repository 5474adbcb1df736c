"""No output replaces an input or another output, by whatever path."""

import os
import shutil
from pathlib import Path

import pytest

# Windows takes ".." before it follows links, and there a dangling link is replaced, not followed.
POSIX = pytest.mark.not_on("windows-x86_64")


def contents():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


@pytest.fixture
def clash(refused, shader):
    """Makes modules and links, and returns the message of a command that must change nothing."""

    def run(modules, links, arguments):
        for path in [*modules.split(), *links]:
            Path(path).parent.mkdir(parents=True, exist_ok=True)
        for path in modules.split():
            shutil.copy(shader, path)
        for path, target in links.items():
            Path(path).symlink_to(target)
        before = contents()
        message = refused("-O", *arguments.split())
        assert contents() == before
        return message

    return run


@pytest.mark.parametrize(
    ("modules", "links", "arguments"),
    [
        ("s/x/a.spv s/x/x/a.spv", {"link": "s"}, "s/x -o link"),
        ("s/x/a.spv s/x/x/a.spv", {"link": "s/x"}, "link -o s"),
        pytest.param("s/x/a.spv s/x/x/a.spv", {"link": "s/x"}, "s/x -o link/..", marks=POSIX),
        ("s/x/a.spv s/x/x/a.spv", {"link": "s"}, "s/x -o new/../link"),
        ("s/a.spv s/b.spv", {"out/a.spv": "../s/b.spv"}, "s -o out"),
        ("s/a.spv s/sub/a.spv", {"out/sub": "../s"}, "s -o out"),
        ("s/a.spv out/a.spv", {"s/b.spv": "../out/a.spv"}, "s -o out"),
        pytest.param("s/a.spv out/z.spv", {"s/b.spv": "../out/a.spv"}, "s -o out", marks=POSIX),
        ("s/a.spv", {"page.html": "s/a.spv"}, "s -o out --report page.html"),
        ("a.spv", {"page.html": "a.spv"}, "a.spv -o out.spv --report page.html"),
    ],
    ids=[
        "linked-output-folder",
        "linked-input-folder",
        "parent-of-a-link",
        "through-a-missing-folder",
        "linked-output",
        "link-below-the-output",
        "linked-input",
        "dangling-input",
        "report-of-a-batch",
        "report",
    ],
)
def test_no_link_lets_an_input_be_replaced(clash, modules, links, arguments):
    assert "would replace the input" in clash(modules, links, arguments)


@pytest.mark.parametrize(
    "links",
    [
        pytest.param({"out/a.spv": "sub/a.spv"}, marks=POSIX),
        {"out/sub": "."},
        pytest.param({"out/a.spv": "../new.spv", "out/sub/a.spv": "../../new.spv"}, marks=POSIX),
    ],
    ids=["dangling", "folder", "outside"],
)
def test_no_link_lets_two_results_share_a_file(clash, links):
    assert "would both be written" in clash("s/a.spv s/sub/a.spv", links, "s -o out")


def test_a_link_to_an_input_with_two_names_is_noticed(clash, shader):
    os.link(shader, "second-name")
    message = clash("a.spv", {"out/a.spv": "../in.spv"}, "a.spv in.spv -o out")
    assert "would replace the input in.spv, which is also out/a.spv" in message


@pytest.mark.parametrize(
    ("text", "arguments"),
    [
        ("[{}]", "--variants=file in.spv -o out --report file"),
        ("in.spv", "@file -o out --report ./file"),
        ("-Os", "-Oconfig=file in.spv -o file"),
    ],
)
def test_a_file_of_settings_is_an_input_too(clash, text, arguments):
    Path("file").write_text(text)
    assert "would replace the input file" in clash("", {}, arguments)


@pytest.mark.parametrize("path", ["out", "-"])
def test_the_report_does_not_replace_the_result(clash, path):
    assert "would both be written" in clash("", {}, f"in.spv -o {path} --report {path}")


def test_hard_links_do_not_clash(ok, output_of, shader):
    for folder in "s", "out":
        Path(folder).mkdir()
    Path("s/a.spv").write_bytes(output_of("--strip-debug", shader))
    for path in "s/b.spv", "s/c.spv", "out/a.spv":
        os.link(shader, path)
    before = shader.read_bytes()
    ok("-O", "s", "-o", "out")
    ok("-O", "s", "-o", "s")
    assert shader.read_bytes() == before
    assert Path("out/a.spv").read_bytes() == output_of("--strip-debug", "-O", shader)
    for path in "out/b.spv", "s/b.spv", "s/c.spv":
        assert Path(path).read_bytes() == output_of("-O", shader)


def test_a_result_may_replace_its_own_input_through_a_link(ok, output_of, shader):
    wanted = output_of("-O", shader)
    Path("link").symlink_to(".")
    ok("-O", ".", "-o", "link")
    assert shader.read_bytes() == wanted
