"""GLSL shaders that grow in one way each. At scale 1 most have about 10,000 instructions."""

from collections.abc import Callable

_PRELUDE = """\
#version 450
#extension GL_EXT_control_flow_attributes : require
layout(local_size_x = 1) in;
layout(binding = 0) buffer Data { uint data[]; };
"""

_WIDTH = 64
_WIDE = "struct Wide { " + "".join(f"uint m{i}; " for i in range(_WIDTH)) + "};"


def _each(count: int, text: Callable[[int], str]) -> str:
    return "\n".join(text(i) for i in range(count))


def _shader(body: str, declarations: str = "") -> str:
    start, end = "uint x = data[0], y = data[1];", "data[0] = x; data[1] = y;"
    return f"{_PRELUDE}{declarations}\nvoid main() {{\n{start}\n{body}\n{end}\n}}\n"


def straight_code(n: int) -> str:
    return _shader(_each(n, lambda i: f"x = x * {i + 3}u + y; y ^= x >> {i % 31}u;"))


def memory_traffic(n: int) -> str:
    return _shader(_each(n, lambda i: f"data[{i + 2}] = x + data[{i // 2}]; x ^= data[y + {i}u];"))


def many_locals(n: int) -> str:
    declared = _each(n, lambda i: f"uint v{i} = x + {i}u;")
    changed = _each(n, lambda i: f"v{i} ^= y;")
    used = _each(n, lambda i: f"x = x * 3u + v{i};")
    return _shader(f"{declared}\nfor (uint i = 0u; i < y; i++) {{\n{changed}\n}}\n{used}")


def locals_across_branches(n: int) -> str:
    declared = _each(n, lambda i: f"uint v{i} = x + {i}u;")
    changed = _each(n, lambda i: f"if (y > {i}u) {{ v{i} ^= y; data[2] = {i}u; }}")
    return _shader(f"{declared}\n{changed}\n" + _each(n, lambda i: f"x = x * 3u + v{i};"))


def if_sequence(n: int) -> str:
    return _shader(_each(n, lambda i: f"if (x > {i}u) x = x * 3u + y; else data[{i}] = x;"))


def else_if_chain(n: int) -> str:
    """Ten chains, since SPIR-V allows 1,023 levels of nesting and each link is one."""
    chain = _each(n, lambda i: f"if (x == {i}u) y = y * {i + 2}u + x; else")
    return _shader(_each(10, lambda i: f"{chain} y += {i}u;\nx += y;"))


def deep_nesting(n: int) -> str:
    opening = _each(n, lambda i: f"if (x > {i}u) {{ x = x * 3u + y;")
    return _shader(_each(8, lambda _: opening + "\ny ^= x; }" * n))


def wide_switch(n: int) -> str:
    cases = _each(n, lambda i: f"case {i}u: y = y * {i + 2}u + x; x ^= y; break;")
    return _shader(f"switch (x) {{\n{cases}\n}}")


def many_functions(n: int) -> str:
    functions = _each(n, lambda i: f"uint f{i}(uint a, uint b) {{ return a * {i + 2}u + b; }}")
    return _shader(_each(n, lambda i: f"x = f{i}(x, y);"), functions)


def many_calls(n: int) -> str:
    function = "uint f(uint a, uint b) { if (a > b) return a - b; return a * 3u + b; }"
    return _shader(_each(n, lambda i: f"x = f(x, y + {i}u);"), function)


def call_chain(n: int) -> str:
    links = _each(n, lambda i: f"uint f{i + 1}(uint a) {{ return f{i}(a * 3u + {i}u) ^ a; }}")
    return _shader(f"x = f{n}(x);", f"uint f0(uint a) {{ return a; }}\n{links}")


def early_returns(n: int) -> str:
    guards = _each(n, lambda i: f"if (a == {i}u) return b; a = a * 3u + b;")
    return _shader("x = f(x, y);", f"uint f(uint a, uint b) {{\n{guards}\nreturn a;\n}}")


def loop_sequence(n: int) -> str:
    return _shader(_each(n, lambda i: f"for (uint i = 0u; i < y; i++) x = x * {i + 3}u + i;"))


def nested_loops(n: int) -> str:
    opening = _each(n, lambda i: f"for (uint i{i} = 0u; i{i} < y; i{i}++) {{ x += i{i};")
    return _shader(_each(10, lambda _: opening + "\n}" * n))


def loop_with_many_exits(n: int) -> str:
    exits = _each(n, lambda i: f"x = x * 3u + i; if (x == {i}u) {('break', 'continue')[i % 2]};")
    return _shader(f"for (uint i = 0u; i < y; i++) {{\n{exits}\n}}")


def big_struct(n: int) -> str:
    struct = "struct Big {\n" + _each(n, lambda i: f"uint m{i};") + "\n};"
    filled = _each(n, lambda i: f"a.m{i} = x + {i}u;")
    used = _each(n, lambda i: f"x = x * 3u + b.m{i};")
    return _shader(f"Big a;\n{filled}\nBig b = a;\nif (y > 0u) b.m0 = y;\n{used}", struct)


def big_array(n: int) -> str:
    filled = _each(n, lambda i: f"a[{i}] = x + {i}u;")
    used = _each(n, lambda i: f"x = x * 3u + a[{i}];")
    return _shader(f"uint a[{n}];\n{filled}\ny = a[y % {n}u];\n{used}")


def unrolling(n: int) -> str:
    return _shader(f"[[unroll]] for (uint i = 0u; i < {n}u; i++) x = x * 3u + data[i];")


def table(n: int) -> str:
    entries = ",\n".join(f"{i * 7919 % 65521}u" for i in range(n))
    lookups = _each(n // 2, lambda i: f"x = x * 3u + entries[(x + {i}u) % {n}u];")
    return _shader(lookups, f"const uint entries[{n}] = uint[](\n{entries});")


def uber_shader(n: int) -> str:
    def feature(i: int) -> str:
        return f"""
const bool enabled{i} = {("true", "false")[i % 3 == 0]};
void feature{i}(inout State s, bool enabled) {{
  if (!enabled || s.mode == {i}u) return;
  for (int k = 0; k < 3; k++) s.color.xyz += s.color.zxy * float(k + {i});
  s.mode = s.color.x > 1.0 ? s.mode + 1u : data[{i}];
}}"""

    calls = _each(n, lambda i: f"feature{i}(s, enabled{i});")
    body = f"State s = State(vec4(x), y);\n{calls}\nx = s.mode + uint(s.color.y);"
    return _shader(body, "struct State { vec4 color; uint mode; };" + _each(n, feature))


def calls_with_locals(n: int) -> str:
    """Nothing is left of the callee but its debug information, which each call would copy."""
    declared = _each(n, lambda i: f"uint v{i} = a;")
    function = f"uint f(uint a) {{\n{declared}\nreturn a + 1u;\n}}"
    return _shader(_each(n, lambda _: "x = f(x) ^ y;"), function)


def doubling_calls(n: int) -> str:
    links = _each(n, lambda i: f"uint f{i + 1}(uint a) {{ uint b = f{i}(a); return f{i}(b); }}")
    return _shader(f"x = f{n}(x);", f"uint f0(uint a) {{ return a; }}\n{links}")


def unrolled_locals(n: int) -> str:
    declared = _each(n, lambda i: f"uint v{i} = i;")
    trips = n // 10
    return _shader(f"[[unroll]] for (uint i = 0u; i < {trips}u; i++) {{\n{declared}\nx += y; }}")


def unrolled_array(n: int) -> str:
    """Unrolling repeats the array's declaration, which splitting would repeat for each element."""
    body = f"uint a[{n}]; if (x > y) a[i] = data[i]; x ^= a[i];"
    return _shader(f"[[unroll]] for (uint i = 0u; i < {n}u; i++) {{ {body} }}")


def struct_copies(n: int) -> str:
    """Splitting gives each copy a variable, and a description, for each member."""
    copies = _each(n, lambda i: f"Wide w{i + 1} = w{i}; w{i + 1}.m{i % _WIDTH} = data[{i}];")
    return _shader(f"Wide w0;\n{copies}\nx = w{n}.m1;", _WIDE)


def struct_arguments(n: int) -> str:
    function = "uint f(Wide w, uint a) { w.m0 += a; return w.m0 * w.m1; }"
    calls = _each(n, lambda i: f"w.m{i % _WIDTH} = x; x = f(w, y);")
    return _shader(f"Wide w;\n{calls}", f"{_WIDE}\n{function}")


def locals_in_deep_ifs(n: int) -> str:
    declared = _each(10 * n, lambda i: f"uint v{i} = 0u;")
    opening = _each(n, lambda i: f"if (data[{i}] > x) {{")
    changed = _each(10 * n, lambda i: f"v{i} = y + {i}u;")
    used = _each(10 * n, lambda i: f"x = x * 3u + v{i};")
    return _shader(f"{declared}\n{opening}\n{changed}\n{'}' * n}\n{used}")


# Each shape, with its count at scale 1.
GLSL_SHAPES: dict[Callable[[int], str], int] = {
    straight_code: 1000,
    memory_traffic: 700,
    many_locals: 800,
    locals_across_branches: 500,
    if_sequence: 600,
    else_if_chain: 70,
    deep_nesting: 70,
    wide_switch: 900,
    many_functions: 700,
    many_calls: 1400,
    call_chain: 800,
    early_returns: 750,
    loop_sequence: 450,
    nested_loops: 45,
    loop_with_many_exits: 850,
    big_struct: 1000,
    big_array: 1000,
    unrolling: 100,
    table: 1800,
    uber_shader: 130,
    calls_with_locals: 1000,
    doubling_calls: 400,
    unrolled_locals: 1000,
    unrolled_array: 50,
    struct_copies: 1000,
    struct_arguments: 700,
    locals_in_deep_ifs: 70,
}
