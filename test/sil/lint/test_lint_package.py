"""A package's folder, and the SwiftPM plug-in."""

import json
import os
import subprocess

import pytest

from devtool.paths import ROOT

pytestmark = pytest.mark.xdist_group("lint_package")

SLOW = """public func {}(_ n: Int) -> String {{
  var text = ""
  for _ in 0..<n {{ text = text + "abcdefgh" }}
  return text
}}
"""

FILES = {
    "app/Package.swift": f"""// swift-tools-version: 6.0
import PackageDescription
let package = Package(
  name: "app",
  dependencies: [.package(path: "other"), .package(path: "{ROOT}/bindings/swift/WhittleLint")],
  targets: [
    .target(name: "Core", dependencies: [.product(name: "Other", package: "other")],
            swiftSettings: [.define("SLOW"), .swiftLanguageMode(.v5)]),
    .executableTarget(name: "first-tool", dependencies: ["Core"]),
    .executableTarget(name: "second"),
  ])
""",
    # The variable is an error in Swift 6 mode.
    "app/Sources/Core/Core.swift": "import Other\npublic var calls = 0\n#if SLOW\n"
    + SLOW.format("core")
    + "#endif\n",
    "app/Sources/first-tool/main.swift": SLOW.format("first")
    + "print(first(CommandLine.arguments.count))",
    "app/Sources/second/main.swift": "print(2)\n",
    "app/other/Package.swift": """// swift-tools-version: 6.0
import PackageDescription
let package = Package(name: "other", products: [.library(name: "Other", targets: ["Other"])],
                      targets: [.target(name: "Other")])
""",
    "app/other/Sources/Other/Other.swift": SLOW.format("other"),
}

FINDINGS = [("Sources/Core/Core.swift", 6, "text"), ("Sources/first-tool/main.swift", 3, "text")]


@pytest.fixture(scope="module")
def package(tool, tmp_path_factory):
    tool("swift")
    folder = tmp_path_factory.mktemp("lint package")
    for name, text in FILES.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return folder / "app"


@pytest.fixture(scope="module")
def scratch(package):
    """The plug-in's own folder, so that all tests share one build."""
    return package / ".build" / "plugins" / "WhittleLint" / "outputs"


def places(report):
    return [(f["file"], f["line"], f["owner"]["name"]) for f in json.loads(report)["findings"]]


def test_a_package_is_checked_with_its_settings_and_without_its_dependencies(sil, package, scratch):
    result = sil("lint", ".", "--json", "--scratch-path", scratch, cwd=package)
    assert result.returncode == 1, result.stderr
    assert places(result.stdout) == FINDINGS
    assert "[3/3] Checked " in result.stderr
    assert not (package / ".build" / "release").exists()


def test_one_target_can_be_chosen(sil, package, scratch):
    flags = ["--json", "--quiet", "--target", "first-tool", "--scratch-path", scratch]
    result = sil("lint", ".", *flags, cwd=package)
    assert (places(result.stdout), result.stderr) == (FINDINGS[1:], "")


def test_a_target_that_is_not_the_packages_own_is_refused(sil, package, scratch):
    result = sil("lint", package, "--target", "Other", "--scratch-path", scratch)
    assert result.returncode == 1 and "no Swift target named 'Other'" in result.stderr


def test_sil_that_two_modules_wrote_to_is_not_trusted_after_a_rename(sil, package, scratch):
    """A build that fails leaves the file, and the rename then hides that two modules wrote it."""
    (scratch / "sil" / "main.sil").write_text("sil_stage canonical\n")
    (scratch / "release").unlink()
    (package / "Sources" / "second" / "A.swift").write_text("")
    result = sil("lint", ".", "--json", "--scratch-path", scratch, cwd=package)
    assert places(result.stdout) == FINDINGS


def test_the_plug_in_prints_the_report_and_fails(built, tool, package):
    path = f"{built('bin/whittle').parent}{os.pathsep}{os.environ['PATH']}"
    result = subprocess.run(
        [tool("swift"), "package", "whittle-lint", "--json"],
        cwd=package,
        env=os.environ | {"PATH": path},
        capture_output=True,
        text=True,
        check=False,
    )
    assert result.returncode == 1, result.stderr
    assert places(result.stdout) == FINDINGS


def test_a_folder_without_a_manifest_is_refused(sil, tmp_path):
    result = sil("lint", tmp_path)
    assert result.returncode == 1 and "has no Package.swift" in result.stderr
    assert list(tmp_path.iterdir()) == []
