"""The library folds alike whatever its caller's rounding mode, and trips none of its traps."""

import subprocess
from pathlib import Path

from devtool.paths import ROOT

SHADER = """#version 450
layout(constant_id = 0) const float GAIN = 2;
layout(binding = 0) buffer Data { float d[]; };
void main() {
  float zero = 0.0, tie = 2.5, three = 3.0;
  d[0] = roundEven(tie);
  d[1] = GAIN / three;
  if (d[2] > 5.0) d[3] = inversesqrt(zero) + log(zero - tie);
}
"""


def test_the_callers_environment_changes_nothing(built, tool, whittle, compile_glsl, tmp_path):
    module, host = compile_glsl(SHADER), tmp_path / "host"
    folder = built("lib/libwhittle.so").parent
    source = Path(__file__).with_name("float_environment_host.c")
    linking = [f"-L{folder}", f"-Wl,-rpath,{folder}", "-lwhittle", "-lm"]
    subprocess.run([tool("cc"), f"-I{ROOT / 'include'}", source, *linking, "-o", host], check=True)
    expected = whittle("--specialize=GAIN=0.1", module, "-o", "-", text=False).stdout
    for environment in ("default", "upward", "downward", "trapping"):
        result = subprocess.check_output([host, environment], input=module.read_bytes())
        assert result == expected, environment
