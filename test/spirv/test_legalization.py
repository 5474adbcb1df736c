"""What HLSL front ends emit is not valid until its handles are out of local variables."""

import subprocess

import pytest
from spirv_cases import run

DECLARATIONS = """
Texture2D picture; Texture2D layers[4]; SamplerState filtering; RWTexture2D<uint> counts;
cbuffer Knobs { int n; };
struct Pair { Texture2D image; SamplerState state; };
"""
SHADERS = {
    "struct of handles passed by value": """
        float4 look(Pair pair, float2 at) { return pair.image.Sample(pair.state, at); }
        float4 main(float2 at : A) : SV_Target {
          Pair pair; pair.image = picture; pair.state = filtering;
          return n > 0 ? look(pair, at) : look(pair, -at); }""",
    "handle set on one path": """
        float4 main(float2 at : A) : SV_Target {
          Texture2D local; if (n > 0) local = picture;
          if (n > 1) return local.Sample(filtering, at);
          return 0; }""",
    "empty result": """
        struct Nothing {};
        Nothing main() { Nothing result; counts[uint2(0, 0)] = n; return result; }""",
    "static handle": """
        static Texture2D current;
        void bind() { current = layers[n]; }
        float4 main(float2 at : A) : SV_Target { bind(); return current.Sample(filtering, at); }""",
    "atomic on a copy of an image": """
        void count(RWTexture2D<uint> image) { uint o; InterlockedAdd(image[uint2(0, 0)], 1, o); }
        float4 main() : SV_Target { count(counts); return 0; }""",
    "local array filled by an unrolled loop": """
        float4 main(float2 at : A) : SV_Target {
          Texture2D local[2]; float4 sum = 0;
          [unroll] for (int a = 0; a < 2; ++a) local[a] = layers[3 - a];
          [unroll] for (int b = 0; b < 2; ++b) sum += local[b].Sample(filtering, at);
          return sum; }""",
}


@pytest.mark.parametrize("name", SHADERS)
def test_becomes_valid(name, compile_glsl, whittle, tool, tmp_path):
    flags = ["-D", "-e", "main", "-Od", "--auto-map-bindings"]
    module = compile_glsl(DECLARATIONS + SHADERS[name], "shader.frag", *flags)
    validate = [tool("spirv-val"), "--target-env", "vulkan1.0"]
    assert subprocess.run([*validate, module], capture_output=True, check=False).returncode != 0
    done = whittle("--legalize-hlsl", module, "-o", tmp_path / "out.spv")
    assert done.returncode == 0, done.stderr
    run(*validate, tmp_path / "out.spv")
