"""What could grow with the square of the input stays small, valid and right. Nothing is timed."""

import re
import resource
from contextlib import ExitStack
from random import Random

import pytest
from shape_interpreter import ShapeInterpreter
from spirv_cases import run

from harness import control_shapes, shapes, variable_shapes
from harness.assembly import assembly

MEGABYTE = 10**6
MAX_NESTING = 1023


def name_of(value):
    return getattr(value, "__name__", None)


@pytest.fixture
def assembled(tool, tmp_path):
    def assemble(shape, size):
        (tmp_path / "in.spvasm").write_text(assembly(shape, size))
        command = [tool("spirv-as"), "--target-env", "spv1.4", tmp_path / "in.spvasm"]
        run(*command, "-o", tmp_path / "in.spv")
        return tmp_path / "in.spv"

    return assemble


@pytest.fixture
def optimized(whittle, tmp_path):
    """The path of the output, which is made within 200 MB of address space."""

    def cap():
        resource.setrlimit(resource.RLIMIT_AS, (200 * MEGABYTE, 200 * MEGABYTE))

    def optimize(module, *flags):
        output = tmp_path / "out.spv"
        done = whittle(*(flags or ["-O"]), module, "-o", output, preexec_fn=cap)
        assert done.returncode == 0, done.stderr
        return output

    return optimize


@pytest.fixture
def disassembled(tool):
    return lambda module: run(tool("spirv-dis"), "--raw-id", "--no-indent", "--no-header", module)


@pytest.fixture
def nesting(disassembled):
    def deepest(module):
        merges, most = [], 0
        for merge, label in re.findall(r"Merge (%\d+)|(%\d+) = OpLabel", disassembled(module)):
            if merge:
                merges.append(merge)
            elif merges[-1:] == [label]:
                merges.pop()
            most = max(most, len(merges))
        return most

    return deepest


@pytest.mark.parametrize(
    ("shape", "size"),
    [
        (variable_shapes.case_locals, 4000),
        (variable_shapes.live_across_cases, 4000),
        (variable_shapes.live_across_fall_through, 4000),
        (variable_shapes.live_across_breaks, 4000),
        (variable_shapes.live_across_returns, 4000),
        (variable_shapes.live_across_early_exits, 4000),
        (variable_shapes.live_across_deep_ifs, 800),
        (variable_shapes.live_across_deep_loops, 800),
        (variable_shapes.values_across_returns, 4000),
        (variable_shapes.live_in_blocks, 4000),
    ],
    ids=name_of,
)
def test_variables_are_not_multiplied_by_edges(assembled, optimized, shape, size):
    module = assembled(shape, size)
    assert optimized(module).stat().st_size < 3 * module.stat().st_size


def joins_with_phis(s, n):
    """A ladder as `Shader.ladder` makes, whose blocks pass a value on through phis."""
    header, labels = s.new_id(), [s.new_id() for _ in range(n + 1)]
    s.label(header)
    s.do("SelectionMerge", labels[n], "None")
    s.end_block("BranchConditional", s.flag, labels[1], labels[0])
    edges = [[s.x, header], [s.x, header], *([] for _ in range(n))]
    for i in range(n):
        s.label(labels[i])
        value = s.add(s.op("IMul", "%uint", s.op("Phi", "%uint", *edges[i]), 3), i)
        edges[i + 1] += [value, labels[i]]
        if i + 2 <= n:
            edges[i + 2] += [value, labels[i]]
            s.end_block("BranchConditional", s.equal(s.read(i), i), labels[i + 2], labels[i + 1])
    s.label(labels[n])
    s.write(0, s.op("Phi", "%uint", *edges[n]))


def counted_in_deep_loops(s, n):
    """Only the outermost and the innermost loop may repeat, so that a run is short."""
    variables = [s.local(0) for _ in range(10 * n)]
    once = s.select(s.equal(s.x, 99), 0, 1)
    with ExitStack() as nest:
        for level in range(n):
            nest.enter_context(s.loop(once if 0 < level < n - 1 else s.select(s.flag, 2, 1)))
        for i, variable in enumerate(variables):
            s.mix(variable, s.read(i))
    for i, variable in enumerate(variables):
        s.write(i, s.load(variable))


@pytest.mark.parametrize(
    ("shape", "size"),
    [
        (control_shapes.early_exits, 5),
        (control_shapes.ifs_with_early_exits, 5),
        (control_shapes.deep_early_exits, 4),
        (control_shapes.ifs_with_joins, 5),
        (control_shapes.joins_before_merge, 7),
        (control_shapes.returns_in_loops, 5),
        (control_shapes.deep_returns, 3),
        (joins_with_phis, 7),
        # These are past the bound on phis, so only some of their variables are promoted.
        (variable_shapes.live_across_cases, 400),
        (variable_shapes.live_across_fall_through, 400),
        (variable_shapes.live_across_early_exits, 400),
        (variable_shapes.live_across_breaks, 400),
        (variable_shapes.live_across_continues, 400),
        (variable_shapes.live_across_returns, 400),
        (variable_shapes.values_across_returns, 400),
        (variable_shapes.live_in_blocks, 1100),
        (counted_in_deep_loops, 60),
    ],
    ids=name_of,
)
def test_results_are_kept(assembled, optimized, disassembled, tool, shape, size):
    module = assembled(shape, size)
    output = optimized(module, "-O", "--verify-each")
    run(tool("spirv-val"), output)
    before, after = (ShapeInterpreter(disassembled(it)) for it in (module, output))
    random = Random(0)
    for _ in range(200 if size < 10 else 10):
        x, words = random.randrange(12), [random.randrange(12) for _ in range(size + 12)]
        # A word that equals its index takes its branch.
        for i in random.sample(range(size), 3):
            words[i] = i
        assert after.run(x, words) == before.run(x, words), (x, words)


def local_to_each_block(s, n):
    for i in s.ladder(s.read(0), n):
        variable = s.local()
        s.store(variable, s.read(i))
        s.write(i + 1, s.load(variable))


def test_blocks_need_no_phis_for_variables_that_are_not_read_again(
    assembled, optimized, disassembled
):
    text = disassembled(optimized(assembled(local_to_each_block, 500)))
    assert not re.search(r"OpVariable \S+ Function", text)
    # Exits that cross a scope need Boolean flags, and those are the only phis.
    assert set(re.findall(r"OpPhi (%\d+)", text)) <= set(re.findall(r"(%\d+) = OpTypeBool", text))


def test_joins_whose_scopes_would_nest_too_deep_are_copied_through(
    assembled, optimized, disassembled
):
    module = assembled(local_to_each_block, 2000)
    before, after = (
        re.findall(r"Op\w+", disassembled(each).partition("= OpFunction ")[2])
        for each in (module, optimized(module))
    )
    assert len(before) > 2000
    assert after == before


def test_no_phi_is_longer_than_an_instruction_can_be(assembled, optimized, disassembled):
    text = disassembled(optimized(assembled(control_shapes.returns, 33_000)))
    assert text.count("OpIEqual") == 33_000


def test_legalizing_keeps_within_the_id_bound(assembled, whittle, tmp_path):
    module = assembled(control_shapes.chain_called_twice, 300)
    done = whittle("--legalize-hlsl", module, "-o", tmp_path / "out.spv")
    assert done.returncode == 0, done.stderr


def returns_above_a_nest(s, n):
    """Turning the returns into else arms would put the nest four levels deeper."""
    with s.function() as function:
        for i in range(3):
            with s.when(s.equal(function.parameter, i)):
                s.write(i, s.read(9))
                s.return_value(i)
        with ExitStack() as nest:
            for i in range(n):
                nest.enter_context(s.when(s.equal(s.read(i), i)))
                s.write(function.parameter, i)
        s.return_value(7)
    s.write(0, s.call(function, s.x))


@pytest.mark.parametrize("flag", ["-O", "--merge-return"])
@pytest.mark.parametrize("size", [995, MAX_NESTING - 1, MAX_NESTING])
def test_merging_returns_keeps_within_the_nesting(assembled, optimized, nesting, size, flag):
    assert size <= nesting(optimized(assembled(returns_above_a_nest, size), flag)) <= MAX_NESTING


@pytest.mark.parametrize("size", [1000, MAX_NESTING - 2])
def test_unrolling_keeps_within_the_nesting(assembled, optimized, nesting, size):
    module = assembled(control_shapes.deep_then_loop, size)
    assert nesting(module) == size + 2
    assert nesting(optimized(module)) <= MAX_NESTING


def test_declarations_are_not_multiplied_by_members(compile_glsl, whittle, tmp_path):
    """With a declaration for each trip and element, this takes 360,000 instructions."""

    def cap():
        resource.setrlimit(resource.RLIMIT_DATA, (30 * MEGABYTE, 30 * MEGABYTE))

    module = compile_glsl(shapes.unrolled_array(600), "shader.comp", "-gV")
    done = whittle("-O", "--remarks", module, "-o", tmp_path / "out.spv", preexec_fn=cap)
    assert done.returncode == 0, done.stderr
    assert "unrolled a loop" in done.stderr
