"""Unmodified programs of Khronos and Google on the replacement library."""

import os
import re
import shutil
import subprocess

import pytest

from devtool.paths import ROOT

SHADER = """#version 450
layout(local_size_x = 4) in;
layout(binding = 0) buffer Data { uvec4 values[64]; };
uint mixed(uint a, uint b) { if (a > b) return a - b; return a * 3u + b; }
void main() {
  uvec4 v = values[gl_GlobalInvocationID.x & 63u];
  for (int i = 0; i < 4; ++i) v[i] = mixed(v[i], v.wzyx[i]);
  if (gl_GlobalInvocationID.x < 64u) values[gl_GlobalInvocationID.x] = v;
}
"""

HLSL = """RWStructuredBuffer<uint> data : register(u0);
void bump(RWStructuredBuffer<uint> target, uint at) { target[at] += 1; }
[numthreads(1, 1, 1)] void main(uint3 id : SV_DispatchThreadID) { bump(data, id.x); }
"""

NEWER = """#version 460
#extension GL_EXT_spirv_intrinsics : require
#extension GL_EXT_debug_printf : require
spirv_instruction(extensions = ["SPV_EXT_not_yet_written"], capabilities = [7777], id = 7777)
uint future(uint x);
layout(binding = 0) buffer Data { uint secret_name; };
void main() { secret_name = future(secret_name); debugPrintfEXT("still needed"); }
"""


@pytest.fixture
def library(built):
    return built("lib/compat/libSPIRV-Tools-opt.so")


@pytest.fixture
def compiled(tool, library, tmp_path):
    def run(source, program, *flags, preload):
        (tmp_path / "a.comp").write_text(source)
        output = tmp_path / f"{preload}{''.join(flags)}.spv"
        environment = os.environ | {"LD_BIND_NOW": "1", "LD_PRELOAD": str(library) * preload}
        command = [tool(program), *flags, "a.comp", "-o", output]
        result = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True)
        assert (result.returncode, result.stderr) == (0, b"")
        subprocess.run([tool("spirv-val"), output], check=True)
        return output

    return run


@pytest.mark.parametrize(
    ("command", "level"),
    [(["glslc"], "-O"), (["glslc"], "-Os"), (["glslang", "-V", "--quiet"], "-Os")],
)
def test_a_compiler_runs_on_it_and_its_shader_computes_the_same(compiled, whittle, command, level):
    plain = compiled(SHADER, *command, preload=False)
    theirs = compiled(SHADER, *command, level, preload=False)
    ours = compiled(SHADER, *command, level, preload=True)
    assert ours.stat().st_size < plain.stat().st_size
    assert ours.read_bytes() != theirs.read_bytes()
    result = whittle("check", plain, ours)
    assert result.returncode == 0, result.stdout


@pytest.mark.parametrize("level", ["-O", "-Os"])
def test_glslc_builds_a_newer_shader_and_gets_it_stripped(tool, library, level):
    def instructions(flag):
        command = [tool("glslc"), flag, "-fshader-stage=comp", "-", "-o", "-"]
        environment = os.environ | {"LD_PRELOAD": str(library)}
        binary = subprocess.check_output(command, input=NEWER.encode(), env=environment)[20:]
        while binary:
            size = 4 * int.from_bytes(binary[2:4], "little")
            yield binary[:size]
            binary = binary[size:]

    plain, stripped = list(instructions("-O0")), list(instructions(level))
    source_and_names = (3, 4, 5, 6)
    assert stripped == [
        words for words in plain if int.from_bytes(words[:2], "little") not in source_and_names
    ]
    assert b"secret_name" in b"".join(plain)
    assert b"secret_name" not in b"".join(stripped)
    assert b"still needed" in b"".join(stripped)


@pytest.mark.parametrize("command", [["glslc", "-O"], ["glslang", "-V", "--quiet", "-Os"]])
def test_the_library_path_serves_a_program_outside_its_prefix(compiled, tool, library, command):
    preloaded = compiled(SHADER, *command, preload=True)
    folder, program = preloaded.parent, tool(command[0])
    libraries = program.resolve().parent.parent / "lib"
    # In their prefix, their own search path would come first.
    moved = shutil.copy(program, folder)
    shutil.copy(next(libraries.glob("libglslang.so.??")), folder)
    search = {"LD_LIBRARY_PATH": f"{library.parent}:{folder}:{libraries}"}
    subprocess.run(
        [moved, *command[1:], "a.comp", "-o", "b.spv"], cwd=folder, env=search, check=True
    )
    assert (folder / "b.spv").read_bytes() == preloaded.read_bytes()


def test_spirv_opt_itself_runs_on_it(compiled, tool, library, whittle):
    plain = compiled(SHADER, "glslc", preload=False)
    flags = ["-Os", "--strip-debug", "--preserve-bindings", plain, "-o", "-"]
    environment = {"LD_BIND_NOW": "1", "LD_PRELOAD": str(library)}
    result = subprocess.check_output([tool("spirv-opt"), *flags], env=environment)
    assert result == whittle(*flags, text=False).stdout


def test_glslang_legalizes_hlsl_on_it(compiled, whittle):
    command = [HLSL, "glslang", "-V", "--quiet", "-D", "-e", "main"]
    result = whittle("check", compiled(*command, preload=False), compiled(*command, preload=True))
    assert result.returncode == 0, result.stdout


def test_it_defines_all_that_the_real_library_does_of_the_public_headers(tool, library):
    def public_symbols(path):
        command = [tool("nm"), "--dynamic", "--defined-only", "--demangle", path]
        rows = subprocess.check_output(command, text=True)
        return set(re.findall(r" T ((?:spvOptimizer|spvtools::(?:Optimizer::|Create)).*)", rows))

    wanted = public_symbols(tool("spirv-opt").resolve().parent.parent / "lib" / library.name)
    assert len(wanted) > 100
    assert wanted - public_symbols(library) == set()


def test_each_factory_is_in_the_pass_table_or_documented_as_missing(whittle):
    used = set(re.findall(r'"(--[\w-]+)"', (ROOT / "src/compat/factories.cpp").read_text()))
    known = set(re.findall(r"^[\w-]+", whittle("--list-flags").stdout, re.MULTILINE))
    page = (ROOT / "docs/from-spirv-opt.md").read_text()
    missing = set(re.findall(r"`(--[\w-]+)`", page.partition("**Not there.**")[2]))
    assert used - known == missing
