"""Random pipelines draw the same after `whittle pipeline`, and the benchmark's figures hold."""

import re

import pytest

from harness.interfaces import OUTPUT, Interface, what_the_application_would_notice
from harness.machine_code import RADV_MANIFEST, pipeline_statistics
from harness.pipelines import Form, compare, compile_pipelines, optimize
from pipelinegen import generate

FORMS = [
    Form(("-O",)),
    Form(("-O", "--pack-varyings")),
    Form(("-O", "--pack-varyings"), specializes=True),
]
# The generator goes through its lists of stages in this many seeds.
CYCLE = 12


@pytest.fixture(autouse=True)
def programs(built, tool):
    built("bin/whittle-check")
    tool("glslc")


@pytest.fixture(scope="module")
def sources():
    return [source for seed in range(200) for source in generate(seed).sources.values()]


def test_a_seed_always_gives_the_same_pipeline():
    assert generate(5) == generate(5)
    assert generate(5) != generate(5 + CYCLE)


@pytest.mark.parametrize("number", range(len(FORMS)), ids=[form.name for form in FORMS])
def test_random_pipelines_draw_the_same_after_optimization(built, tmp_path, number):
    built("bin/whittle")
    form, outputs = FORMS[number], tmp_path / "out"
    # Each change of the specialization constants costs another compilation, so one form has them.
    flags = ["--rounds=8", *["--default-spec-constants"] * (number > 0)]
    problems = {
        pipeline.name: problem
        for pipeline in compile_pipelines(range(number * CYCLE, (number + 1) * CYCLE), tmp_path)
        if (
            problem := optimize(pipeline, form, outputs) or compare(pipeline, form, outputs, *flags)
        )
    }
    assert {name: problem.text for name, problem in problems.items() if problem.is_fault} == {}
    assert len(problems) <= 1, "too many pipelines went untested"


def test_a_changed_stage_counts_as_a_fault(tmp_path):
    (pipeline,) = compile_pipelines([1], tmp_path / "a")
    compile_pipelines([1], tmp_path / "b")
    (other,) = compile_pipelines([2], tmp_path / "b")
    other.stages[0].replace(tmp_path / "b" / pipeline.stages[0].name)
    assert compare(pipeline, FORMS[0], tmp_path / "b").is_fault


def test_varyings_are_counted_for_one_vertex(compile_glsl):
    source = """#version 450
        layout(vertices = 3) out;
        layout(location = 0) out dvec3 wide[];
        layout(location = 2) out vec2 first[];
        layout(location = 2, component = 2) out float second[];
        layout(location = 5) patch out Block { mat2 turn; int counts[2]; };
        void main() { gl_out[gl_InvocationID].gl_Position = vec4(0); }"""
    variables = Interface(compile_glsl(source, "a.tesc")).variables(OUTPUT)
    assert sorted(variable.components for variable in variables) == [
        [0, 0, 0, 0, 1, 1],
        [2],
        [2, 2],
        [5, 5, 6, 6, 7, 8],
    ]


def test_a_gained_binding_is_noticed(compile_glsl):
    source = (
        "#version 450\nlayout(binding = %d) uniform U { vec4 p; }; void main() { gl_Position = p; }"
    )
    first, second = (compile_glsl(source % binding, f"{binding}.vert") for binding in (0, 3))
    assert what_the_application_would_notice(first, first) is None
    assert what_the_application_would_notice(first, second) == "gains the bindings [(0, 3)]"


@pytest.mark.skipif(not RADV_MANIFEST.exists(), reason="AMD's driver is missing")
def test_machine_code_includes_an_output_that_the_next_stage_never_reads(built, compile_glsl):
    built("bin/machine-code-statistics")
    vertex = """#version 450
        layout(location = 0) in vec4 p; layout(location = 0) out vec4 unread;
        void main() { gl_Position = p; unread = %s; }"""
    fragment = "#version 450\nlayout(location = 0) out vec4 color; void main() { color = vec4(1); }"
    pipelines = [
        [compile_glsl(vertex % value, name), compile_glsl(fragment, "a.frag")]
        for name, value in (("cheap.vert", "p"), ("costly.vert", "asin(p)"))
    ]
    found = pipeline_statistics(pipelines, "navi21")
    assert found["cheap.vert.spv"]["Code size"] < found["costly.vert.spv"]["Code size"]


@pytest.mark.parametrize(
    "feature",
    [
        r"component = \d\) +flat in",
        r"patch out \w+_block",
        r"perprimitiveEXT .*in ",
        r"sample in",
        r"invariant .*out",
        r"out mediump",
        r"xfb_offset",
        r"interpolateAtOffset\(",
        r"gl_ClipDistance",
        r"out dvec[34]",
        r"\[\(gl_InvocationID \+ 1\) % 3\]",
        r"vert_\d\[\S+ % \du\] = ",
        r"void write\d",
        r"\) return;",
    ],
)
def test_the_generated_pipelines_have(feature, sources):
    assert any(re.search(feature, source) for source in sources)
