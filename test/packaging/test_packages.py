"""The archive, the Debian package, and outside projects that use whittle."""

import os
import re
import shutil
import subprocess
import tarfile
import time

import pytest

from devtool.paths import ROOT, TOOLS

EXAMPLE = ROOT / "examples" / "specialize"

C_CLIENT = """#include <stdio.h>
#include <whittle/whittle.h>
int main(void) {
  whittle_result result = whittle_optimize(NULL, 0, NULL, 0);
  puts(result.error);
  whittle_result_free(&result);
}
"""

C_PROJECT = """cmake_minimum_required(VERSION 3.22)
project(client C)
find_package(whittle REQUIRED)
add_executable(client client.c)
target_link_libraries(client PRIVATE whittle::static)
"""

SHADER_PROJECT = """cmake_minimum_required(VERSION 3.25)
project(shaders NONE)
find_package(whittle REQUIRED)
whittle_optimize_shaders(shaders SHADERS a.spv "s é/b $x.spv" OUTPUT_DIRECTORY out
  FLAGS -Oconfig=flags.cfg)
"""

GENERATING_PROJECT = """cmake_minimum_required(VERSION 3.25)
project(shaders NONE)
find_package(whittle REQUIRED)
add_custom_command(OUTPUT made/b.spv COMMAND cp ${PROJECT_SOURCE_DIR}/a.spv made/b.spv)
add_custom_command(OUTPUT made/c.spv COMMAND cp ${PROJECT_SOURCE_DIR}/a.spv made/c.spv)
whittle_optimize_shaders(shaders SHADERS a.spv made/b.spv ${PROJECT_BINARY_DIR}/made/c.spv
  OUTPUT_DIRECTORY out)
"""


def run(*command, **options):
    result = subprocess.run(command, capture_output=True, text=True, check=False, **options)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


@pytest.fixture(scope="module")
def package(built, tool, tmp_path_factory):
    """package("TGZ") makes a package of the build, and returns its path."""

    def make(generator):
        folder = tmp_path_factory.mktemp(generator)
        run(tool("cpack"), "--config", built("CPackConfig.cmake"), "-G", generator, "-B", folder)
        (path,) = folder.glob("whittle*")
        return path

    return make


@pytest.fixture(scope="module")
def prefix(package, tmp_path_factory):
    """The unpacked archive."""
    folder = tmp_path_factory.mktemp("any where")
    path = package("TGZ")
    assert re.fullmatch(r"whittle-\d+\.\d+\.\d+-linux-\w+\.tar\.gz", path.name)
    with tarfile.open(path) as archive:
        archive.extractall(folder)
    (top,) = folder.iterdir()
    return top


@pytest.fixture
def module(compile_glsl):
    return compile_glsl((EXAMPLE / "blur.comp").read_text())


def configure(tool, source, build, *prefixes, options=()):
    search = ";".join(map(str, [*prefixes, TOOLS]))
    run(
        tool("cmake"),
        "-GNinja",
        "-S",
        source,
        "-B",
        build,
        f"-DCMAKE_PREFIX_PATH={search}",
        *options,
    )


def run_example(build):
    (driver,) = (TOOLS / "share/vulkan/icd.d").glob("lvp_icd*.json")
    environment = os.environ | {"VK_DRIVER_FILES": str(driver)}
    said = run(build / "specialize", build / "optimized/blur.spv", "0", "4", env=environment)
    (before, without_loop), (_, with_loop) = re.findall(r"(\d+) words became (\d+)", said)
    assert int(without_loop) < int(with_loop) < int(before)


def test_the_programs_run_anywhere_with_an_empty_environment(prefix, module, tmp_path):
    run(prefix / "bin/whittle", "-O", module, "-o", tmp_path / "a.spv", env={})
    assert (tmp_path / "a.spv").stat().st_size < module.stat().st_size
    run(prefix / "lib/whittle/compat/spirv-opt", "-O", module, "-o", tmp_path / "a.spvasm", env={})
    assert "OpEntryPoint" in (tmp_path / "a.spvasm").read_text()
    run(prefix / "lib/whittle/compat/spirv-link", module, "-o", tmp_path / "b.spv", env={})
    run(prefix / "lib/whittle/compat/spirv-val", module, env={})
    assert str(prefix) in run("ldd", prefix / "bin/whittle-khronos")


def test_a_whole_build_can_preload_the_packaged_library(prefix, tool, tmp_path):
    # The loader parts its list at blanks.
    (tmp_path / "prefix").symlink_to(prefix)
    preload = {"LD_PRELOAD": str(tmp_path / "prefix/lib/whittle/compat/libSPIRV-Tools-opt.so")}
    script = '"$0" -O "$1" -o a.spv && "$2" -V -Os --quiet "$1" -o b.spv'
    command = ["sh", "-c", script, tool("glslc"), EXAMPLE / "blur.comp", tool("glslang")]
    results = []
    for environment in preload, {}:
        run(*command, cwd=tmp_path, env=environment)
        results += [(tmp_path / name).read_bytes() for name in ("a.spv", "b.spv")]
    assert len(set(results)) == 4


def test_the_manual_page_and_bash_completion_know_the_flags(prefix, tool):
    assert r"\-\-strip\-debug" in (prefix / "share/man/man1/whittle.1").read_text()
    script = '. "$1"; COMP_WORDS=(whittle --strip-d); _whittle whittle --strip-d; echo $COMPREPLY'
    completion = prefix / "share/bash-completion/completions/whittle"
    environment = {"PATH": f"{prefix / 'bin'}:{os.defpath}"}
    assert run(tool("bash"), "-c", script, "-", completion, env=environment) == "--strip-debug\n"


def test_the_debian_package_has_the_same_files(package, prefix, tool, tmp_path):
    def files(folder):
        return {path.relative_to(folder) for path in folder.rglob("*")}

    path = package("DEB")
    assert run(tool("dpkg-deb"), "--field", path, "Package") == "whittle\n"
    run(tool("dpkg-deb"), "--extract", path, tmp_path)
    assert files(tmp_path / "usr") == files(prefix)


def test_a_c_program_builds_with_pkg_config(prefix, tool, tmp_path):
    (tmp_path / "prefix").symlink_to(prefix)
    (tmp_path / "client.c").write_text(C_CLIENT)
    search = {"PKG_CONFIG_PATH": str(tmp_path / "prefix/lib/pkgconfig")}
    flags = run(tool("pkg-config"), "--cflags", "--libs", "whittle", env=search).split()
    run(tool("gcc"), "-std=c99", "-pedantic", "-Werror", "client.c", *flags, cwd=tmp_path)
    assert "empty" in run(tmp_path / "a.out", env={"LD_LIBRARY_PATH": str(prefix / "lib")})


def test_the_cmake_function_rebuilds_only_what_changed(prefix, tool, module, tmp_path):
    source, build = tmp_path / "source", tmp_path / "build"
    (source / "s é").mkdir(parents=True)
    (source / "CMakeLists.txt").write_text(SHADER_PROJECT)
    (source / "flags.cfg").write_text("-Os")
    names = ["a.spv", "s é/b $x.spv"]
    for name in names:
        shutil.copy(module, source / name)
    configure(tool, source, build, prefix)

    def rebuilt(*touched):
        time.sleep(0.05)  # File times are coarser than the clock.
        for name in touched:
            (source / name).touch()
        return sorted(re.findall(r"Optimizing (.*)", run(tool("cmake"), "--build", build)))

    assert rebuilt() == names
    assert (build / "out" / names[1]).stat().st_size < module.stat().st_size
    assert rebuilt() == []
    assert rebuilt("a.spv") == ["a.spv"]
    assert rebuilt("flags.cfg") == names


@pytest.mark.parametrize("build", ["source/build", "build", "."])
def test_made_shaders_have_one_place_wherever_the_build_is(prefix, tool, module, tmp_path, build):
    source, build = tmp_path / "source", tmp_path / build
    source.mkdir()
    (source / "CMakeLists.txt").write_text(GENERATING_PROJECT)
    shutil.copy(module, source / "a.spv")
    configure(tool, source, build, prefix)
    run(tool("cmake"), "--build", build)
    outputs = {str(path.relative_to(build / "out")) for path in build.glob("out/**/*.spv")}
    assert outputs == {"a.spv", "made/b.spv", "made/c.spv"}


def test_the_example_builds_with_find_package(prefix, tool, tmp_path):
    configure(tool, EXAMPLE, tmp_path, prefix)
    run(tool("cmake"), "--build", tmp_path)
    run_example(tmp_path)


def test_a_c_project_links_the_archive(prefix, tool, tmp_path):
    (tmp_path / "client.c").write_text(C_CLIENT)
    (tmp_path / "CMakeLists.txt").write_text(C_PROJECT)
    configure(tool, tmp_path, tmp_path / "build", prefix)
    run(tool("cmake"), "--build", tmp_path / "build")
    assert "empty" in run(tmp_path / "build/client")
    assert "whittle" not in run("ldd", tmp_path / "build/client")


def test_the_example_builds_with_fetch_content_and_an_engines_flags(
    repository, tool, whittle, tmp_path
):
    flags = "-ffast-math -fno-exceptions -fno-rtti -funsigned-char -Werror -Wshadow -Wconversion"
    # The example's own source is not written for those warnings.
    (tmp_path / "support").mkdir()
    (tmp_path / "support/error.h").write_text("#error the engine's own")
    (tmp_path / "flags.cmake").write_text(
        f'string(APPEND CMAKE_CXX_FLAGS " {flags}")\ninclude_directories({tmp_path})'
    )
    build = tmp_path / "build"
    options = [
        f"-DWHITTLE_GIT_URL={repository.as_uri()}",
        f"-DCMAKE_PROJECT_whittle_INCLUDE={tmp_path / 'flags.cmake'}",
    ]
    configure(tool, EXAMPLE, build, options=options)
    assert not re.search("Python|Boost|json|SPIRV", (build / "CMakeCache.txt").read_text())
    steps = run(tool("cmake"), "--build", build)
    assert not re.search(r"src/(sil|llvm|check|compat)/", steps)
    assert [path.name for path in build.rglob("libwhittle.*")] == ["libwhittle.a"]
    run_example(build)
    wanted = whittle("-O", build / "blur.spv", "-o", "-", text=False).stdout
    assert (build / "optimized/blur.spv").read_bytes() == wanted
