"""What stands around the HLSL cases of lowering/legalize, by the name of their file."""

KNOBS = "cbuffer Knobs : register(b0) { int n; int k; };\n"
FRAMES = {
    "fragment": (
        KNOBS
        + """Texture2D picture : register(t1); Texture2D detail : register(t2);
        Texture2D layers[4] : register(t3);
        SamplerState filtering : register(s8); SamplerState coarse : register(s9);
        struct Pair { Texture2D image; SamplerState state; };
        """,
        "float4 legal(float2 at)",
        "float4 main(float2 at : A) : SV_Target { return %s(at); }",
        "shade",
    ),
    "compute": (
        KNOBS
        + """RWStructuredBuffer<uint> results : register(u1);
        RWTexture2D<uint> counts : register(u2); RWTexture2D<uint> totals : register(u3);
        RWTexture2D<uint> planes[2] : register(u4);
        """,
        "void legal(uint lane)",
        "[numthreads(4, 1, 1)] void main(uint lane : SV_GroupIndex) { %s(lane); }",
        "work",
    ),
}


def hlsl_source(stage, text, legal_body=None):
    declarations, legal, main, entry = FRAMES[stage]
    if legal_body is None:
        return f"{declarations}{text}\n{main % entry}\n"
    return f"{declarations}{text}\n{legal} {{ {legal_body} }}\n{main % 'legal'}\n"
