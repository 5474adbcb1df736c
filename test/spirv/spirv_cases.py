"""Shaders that state their right result, and the code that checks it.

A case is GLSL or SPIR-V assembly with comment lines of these forms:

    FLAGS: -O            the optimizer's flags
    ENV: vulkan1.1       the target environment
    GLSLANG: -gV         more flags for the front end
    KEEP: regex [N]      must match at least N times
    EXACTLY: regex N     must match N times
    GONE: regex          must not match
    MAXGROWTH: factor    a bound on the output's bytes against the input's
    INPUT: not yet legal the input is as an HLSL front end leaves it, and is not validated
    CHECK: --rounds=99   more flags for `whittle check`
    NOT RUN: reason      why `whittle check` cannot compare the output with the input

Patterns are searched, in multi-line mode, in `spirv-dis --raw-id --no-header --no-indent`.

A `.cases` file holds several, each under a line `=== name.extension`. There a shader without a
`#version` or an `OpCapability Shader` of its own gets the prelude for its extension. Assembly whose
name ends in `.kernel.spvasm` becomes the body of an OpenCL kernel.
"""

import hashlib
import os
import re
import shlex
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

from devtool.paths import DEPS

# It lies outside the build folders, since the tests of every build compile the same cases.
_COMPILED = DEPS / "compiled-cases"

_GLSL = """#version 460
#extension GL_EXT_control_flow_attributes : require
#extension GL_EXT_nonuniform_qualifier : require
#extension GL_KHR_shader_subgroup_arithmetic : require
layout(binding = 0) buffer Data { int i[8]; uint u[8]; float f[8]; vec4 v[8]; mat4 m; int rest[]; };
layout(binding = 1) uniform Knobs { int n; uint k; float x; vec4 table[8]; };
"""
_PRELUDES = {
    "comp": _GLSL + "layout(local_size_x = 4) in;\n",
    "frag": _GLSL
    + "layout(location = 0) in vec4 place;\nlayout(location = 0) out vec4 shade;\n"
    + "layout(binding = 2) uniform sampler2D picture;\n",
    "vert": _GLSL + "layout(location = 0) in vec4 place;\n",
}
# Lines that start with these go to their place in the frame; the rest is the body of `main`.
_ASSEMBLY_PARTS = {
    "capabilities": r"OpCapability|OpExtension|%\w+ = OpExtInstImport",
    "modes": r"OpExecutionMode|OpName",
    "decorations": r"Op\w*Decorate|%\w+ = OpDecorationGroup",
    "globals": r"%\w+ = Op(Type|Constant|SpecConstant|(Untyped)?Variable\w* \S+ (?!Function))",
}
_ASSEMBLY = """OpCapability Shader
{capabilities}
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %main "main"
OpExecutionMode %main LocalSize 1 1 1
{modes}
OpDecorate %Data Block
OpMemberDecorate %Data 0 Offset 0
OpMemberDecorate %Data 1 Offset 4
OpDecorate %data DescriptorSet 0
OpDecorate %data Binding 0
{decorations}
%void = OpTypeVoid
%bool = OpTypeBool
%uint = OpTypeInt 32 0
%int = OpTypeInt 32 1
%float = OpTypeFloat 32
%action = OpTypeFunction %void
%Data = OpTypeStruct %uint %float
%to_Data = OpTypePointer StorageBuffer %Data
%to_uint = OpTypePointer StorageBuffer %uint
%to_float = OpTypePointer StorageBuffer %float
%data = OpVariable %to_Data StorageBuffer
%u0 = OpConstant %uint 0
%u1 = OpConstant %uint 1
%u2 = OpConstant %uint 2
%f0 = OpConstant %float 0
%f1 = OpConstant %float 1
{globals}
%main = OpFunction %void None %action
%entry = OpLabel
%at_u = OpAccessChain %to_uint %data %u0
%at_f = OpAccessChain %to_float %data %u1
%u = OpLoad %uint %at_u
%f = OpLoad %float %at_f
%c = OpINotEqual %bool %u %u0
{body}
OpReturn
OpFunctionEnd
"""
_KERNEL = """OpCapability Addresses
OpCapability Kernel
{capabilities}
%std = OpExtInstImport "OpenCL.std"
OpMemoryModel Physical32 OpenCL
OpEntryPoint Kernel %main "main"
{modes}
{decorations}
%void = OpTypeVoid
%bool = OpTypeBool
%uint = OpTypeInt 32 0
%float = OpTypeFloat 32
%to_uint = OpTypePointer CrossWorkgroup %uint
%to_float = OpTypePointer CrossWorkgroup %float
%signature = OpTypeFunction %void %to_uint %to_float %uint %float
%u0 = OpConstant %uint 0
%u1 = OpConstant %uint 1
%u2 = OpConstant %uint 2
%f0 = OpConstant %float 0
%f1 = OpConstant %float 1
{globals}
%main = OpFunction %void None %signature
%at_u = OpFunctionParameter %to_uint
%at_f = OpFunctionParameter %to_float
%u = OpFunctionParameter %uint
%f = OpFunctionParameter %float
%entry = OpLabel
{body}
OpReturn
OpFunctionEnd
"""


def framed_assembly(text, frame=_ASSEMBLY):
    parts = {name: [] for name in [*_ASSEMBLY_PARTS, "body"]}
    for line in text.splitlines(keepends=True):
        found = [name for name, start in _ASSEMBLY_PARTS.items() if re.match(start, line)]
        parts[found[0] if found else "body"].append(line)
    return frame.format(**{name: "".join(lines) for name, lines in parts.items()})


def run(*command):
    done = subprocess.run(command, capture_output=True, text=True, timeout=120, check=False)
    assert done.returncode == 0, f"{shlex.join(map(str, command))}\n{done.stdout}{done.stderr}"
    return done.stdout


def _compile_once(glslang, flags, source, module):
    """Keeps glslang's result for later tests, since its start takes longer than most of them."""
    program = os.stat(glslang)
    inputs = (glslang, program.st_size, program.st_mtime_ns, flags, source.name, source.read_text())
    kept = _COMPILED / hashlib.sha256(repr(inputs).encode()).hexdigest()
    if kept.exists():
        shutil.copyfile(kept, module)
        return
    run(glslang, *flags, source, "-o", module)
    # Debug information names the source's folder, and an included file is not among the inputs.
    if os.fsencode(source.parent) in module.read_bytes() or "#include" in source.read_text():
        return
    _COMPILED.mkdir(parents=True, exist_ok=True)
    # Another test process must never see a part of the file.
    shutil.copyfile(module, kept.with_suffix(f".{os.getpid()}")).replace(kept)


@dataclass
class Case:
    name: str
    text: str

    def fields(self, key):
        return re.findall(rf"^(?://|;) {key}: (.*?)\s*$", self.text, re.M)

    def field(self, key, default):
        return next(iter(self.fields(key)), default)

    @property
    def environment(self):
        return self.field("ENV", "vulkan1.1")

    def source(self):
        extension = self.name.rpartition(".")[2]
        if self.name.endswith(".kernel.spvasm"):
            return framed_assembly(self.text, _KERNEL)
        if extension == "spvasm":
            return self.text if "OpMemoryModel" in self.text else framed_assembly(self.text)
        return self.text if "#version" in self.text else _PRELUDES[extension] + self.text

    def compile(self, tool, folder):
        source, module = folder / self.name, folder / "in.spv"
        source.write_text(self.source())
        environment = ["--target-env", self.environment]
        if self.name.endswith(".spvasm"):
            run(tool("spirv-as"), "--preserve-numeric-ids", *environment, source, "-o", module)
        else:
            flags = ["-V", "-Od", *shlex.split(self.field("GLSLANG", "")), *environment]
            _compile_once(tool("glslang"), flags, source, module)
        return module

    def build(self, tool, folder):
        """The path of the module that the case describes, valid unless the case says otherwise."""
        module = self.compile(tool, folder)
        assert self.fields("INPUT") in ([], ["not yet legal"]), "INPUT has only one value"
        if not self.fields("INPUT"):
            run(tool("spirv-val"), "--target-env", self.environment, module)
        return module

    def unmatched(self, text):
        """The patterns that a disassembly does not meet."""
        problems = [f"GONE: {gone}" for gone in self.fields("GONE") if re.search(gone, text, re.M)]
        for key in ("KEEP", "EXACTLY"):
            for line in self.fields(key):
                pattern, wanted = re.fullmatch(r"(.*?)(?:\s+(\d+))?", line).groups("1")
                found = len(re.findall(pattern, text, re.M))
                if found < int(wanted) or (key == "EXACTLY" and found > int(wanted)):
                    problems.append(f"{key}: {line}, found {found}")
        return problems

    def unmet(self, whittle, tool, module, *more_flags):
        """Optimizes, validates, and lists the expectations that the output does not meet."""
        output = module.with_name("out.spv")
        flags = [f"--target-env={self.environment}", *shlex.split(self.field("FLAGS", "-O"))]
        done = whittle(*flags, *more_flags, module, "-o", output)
        assert done.returncode == 0, done.stderr
        run(tool("spirv-val"), "--target-env", self.environment, output)
        text = run(tool("spirv-dis"), "--raw-id", "--no-header", "--no-indent", output)

        assert self.fields("(?:KEEP|EXACTLY|GONE)"), "the case expects nothing"
        problems = self.unmatched(text)
        if output.stat().st_size > float(self.field("MAXGROWTH", "inf")) * module.stat().st_size:
            problems.append("MAXGROWTH")
        return [*problems, text] if problems else []


def read_cases(path: Path):
    text = path.read_text()
    if path.suffix not in (".cases", ".stages"):
        return [Case(path.name, text)]
    pieces = re.split(r"^=== (\S+)\n", text, flags=re.M)[1:]
    return [Case(name, body) for name, body in zip(pieces[::2], pieces[1::2], strict=True)]
