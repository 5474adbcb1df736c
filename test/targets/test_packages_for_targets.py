"""What the archives for Windows, Arm and macOS hold, and what a project can build with them."""

import re
import subprocess

import pytest

from devtool.paths import ROOT

pytestmark = pytest.mark.not_on("native")

CLIENT = """#include <cstdio>
#include <vector>
#include <whittle/whittle.hpp>
int main() {
  std::vector<uint32_t> words(1 << 16);
  words.resize(std::fread(words.data(), 4, words.size(), std::fopen("in.spv", "rb")));
  if (whittle::optimize(words, {"--nonsense"}).error().empty()) return 1;
  const whittle::Result result = whittle::optimize(words);
  std::fwrite(result.data(), 4, result.size(), std::fopen("out.spv", "wb"));
}
"""

PROJECT = """cmake_minimum_required(VERSION 3.22)
project(client CXX)
set(CMAKE_CXX_STANDARD 17)
find_package(whittle REQUIRED)
add_executable(client client.cpp)
target_link_libraries(client PRIVATE whittle::${library})
if(WIN32)
  target_link_options(client PRIVATE -static)
endif()
"""


@pytest.mark.not_on("wasm")
@pytest.mark.parametrize("library", ["library", "static"])
def test_a_project_links_either_library(target, package, tool, optimized, tmp_path, library):
    (tmp_path / "client.cpp").write_text(CLIENT)
    (tmp_path / "CMakeLists.txt").write_text(PROJECT)
    toolchain = f"--toolchain={ROOT}/cmake/toolchains/{target.name}.cmake"
    options = [toolchain, f"-DCMAKE_PREFIX_PATH={package}", f"-Dlibrary={library}"]
    subprocess.run([tool("cmake"), "-GNinja", "-S.", "-B.", *options], check=True)
    subprocess.run([tool("cmake"), "--build", "."], check=True)
    (client,) = (path for path in tmp_path.glob("client*") if path.suffix != ".cpp")
    is_shared = re.search(rb"whittle\.(dll|so|0\.dylib)", client.read_bytes())
    assert bool(is_shared) == (library == "library")
    if target.emulator:
        places = [f"WINEPATH={package}/bin", "QEMU_LD_PREFIX=/usr/aarch64-linux-gnu"]
        subprocess.run(["env", *places, *target.emulator, client], check=True)
        assert (tmp_path / "out.spv").read_bytes() == optimized


@pytest.mark.only_on("windows-x86_64")
@pytest.mark.parametrize("name", ["whittle.exe", "whittle.dll"])
def test_nothing_needs_a_dll_that_windows_lacks(package, tool, name):
    command = [tool("x86_64-w64-mingw32-objdump"), "--private-headers", package / "bin" / name]
    headers = subprocess.check_output(command, text=True)
    assert set(re.findall(r"DLL Name: (\S+)", headers)) == {"KERNEL32.dll", "msvcrt.dll"} | (
        {"ADVAPI32.dll"} if name == "whittle.exe" else set()
    )


@pytest.mark.only_on("linux-aarch64")
def test_the_program_for_arm_is_static(package, optimized):
    command = ["qemu-aarch64", package / "bin/whittle", "-O", "in.spv", "-o", "-"]
    assert subprocess.check_output(command) == optimized


@pytest.mark.only_on("macos-arm64")
def test_the_program_for_macos_is_signed_and_needs_only_the_system(package, tool):
    command = [tool("llvm-objdump-22"), "--macho", "--private-headers", package / "bin/whittle"]
    headers = subprocess.check_output(command, text=True)
    assert re.search(r"ARM64 .* EXECUTE", headers)
    assert "LC_CODE_SIGNATURE" in headers
    assert re.findall(r"name (\S+\.dylib)", headers) == ["/usr/lib/libSystem.B.dylib"]


@pytest.mark.not_on("macos-arm64")
@pytest.mark.parametrize(
    ("arguments", "part", "status"),
    [
        ("sil --help", "sil", 1),
        ("check in.spv in.spv", "check", 1),
        ("-O --check in.spv -o out.spv", "check", 2),
        ("-O --validate in.spv -o out.spv", "khronos", 1),
        ("-O in.spv -o out.spvasm", "khronos", 1),
    ],
)
def test_a_missing_part_says_so(program, blur, tmp_path, arguments, part, status):
    done = subprocess.run(
        [*program, *arguments.split()], capture_output=True, text=True, check=False
    )
    assert done.returncode == status
    assert re.search(f"this needs .*{part}", done.stderr, re.IGNORECASE)
    assert [path.name for path in tmp_path.iterdir()] == ["in.spv"]
