"""Shaders in assembly with many variables and many edges, whose product must not be paid for.

In the shapes named `live_across_…`, every variable is read after all the edges have met.
"""

from contextlib import ExitStack

from harness.assembly import Shader, Shape

# SPIR-V allows 1,023 levels, and one nest of a tenth of that is too quick to measure.
_LOCALS_A_LEVEL = 10


def _write_all(s: Shader, variables: list[str]) -> None:
    for i, variable in enumerate(variables):
        s.write(i, s.load(variable))


def case_locals(s: Shader, n: int) -> None:
    with s.loop(s.x) as loop:
        for i in s.cases(s.read(s.load(loop.counter)), n):
            variable = s.local()
            s.store(variable, s.read(i))
            s.mix(variable, i)
            s.write(i, s.load(variable))


def case_outer_locals(s: Shader, n: int) -> None:
    """Generated code declares and clears all its temporaries at the top."""
    variables = [s.local() for _ in range(n)]
    for variable in variables:
        s.store(variable, 0)
    for i in s.cases(s.x, n):
        s.store(variables[i], s.read(i))
        s.write(i, s.load(variables[i]))


def locals_between_returns(s: Shader, n: int) -> None:
    with s.function() as function:
        for i in range(n):
            variable = s.local()
            s.store(variable, s.read(i))
            with s.when(s.equal(s.load(variable), i)):
                s.return_value(s.load(variable))
        s.return_value(function.parameter)
    s.write(0, s.call(function, s.x))


def fields_between_breaks(s: Shader, n: int) -> None:
    array = s.local(pointee=s.array_of(n))
    with s.loop(s.x) as loop:
        for i in range(n):
            value = s.read(i)
            s.store(s.element(array, i), value)
            s.leave_if(s.equal(value, i), loop.merge)
    s.write(0, s.load(s.element(array, 0)))


def deep_ifs_with_locals(s: Shader, n: int) -> None:
    with ExitStack() as nest:
        for i in range(n):
            nest.enter_context(s.when(s.equal(s.read(i), i)))
        for _ in range(n * _LOCALS_A_LEVEL):
            variable = s.local(1)
            s.store(variable, s.read(1))
            s.write(2, s.load(variable))


def live_across_cases(s: Shader, n: int) -> None:
    variables = [s.local(0) for _ in range(n)]
    for i in s.cases(s.x, n):
        s.store(variables[i], s.read(i))
    _write_all(s, variables)


def live_across_fall_through(s: Shader, n: int) -> None:
    variables = [s.local(0) for _ in range(n)]
    for i in s.cases(s.x, n, fall_through=True):
        s.store(variables[i], s.read(i))
    _write_all(s, variables)


def live_across_breaks(s: Shader, n: int) -> None:
    variables = [s.local(0) for _ in range(n)]
    with s.loop(s.x) as loop:
        for i, variable in enumerate(variables):
            s.mix(variable, s.read(i))
            s.leave_if(s.equal(s.load(variable), i), loop.merge)
    _write_all(s, variables)


def live_across_continues(s: Shader, n: int) -> None:
    variables = [s.local(0) for _ in range(n)]
    with s.loop(s.x) as loop:
        for i, variable in enumerate(variables):
            s.mix(variable, s.read(i))
            s.leave_if(s.equal(s.load(variable), i), loop.continuing)
    _write_all(s, variables)


def live_across_returns(s: Shader, n: int) -> None:
    variables = [s.global_variable("Private", 0) for _ in range(n)]
    with s.function() as function:
        for i, variable in enumerate(variables):
            s.store(variable, s.read(i))
            with s.when(s.equal(s.load(variable), function.parameter)):
                s.return_value(i)
        s.return_value(function.parameter)
    s.write(n, s.call(function, s.x))
    _write_all(s, variables)


def live_across_early_exits(s: Shader, n: int) -> None:
    variables = [s.local(0) for _ in range(n)]
    with s.when(s.flag) as merge:
        for i, variable in enumerate(variables):
            s.store(variable, s.read(i))
            s.branch_if(s.equal(s.load(variable), s.x), merge)
    _write_all(s, variables)


def live_across_deep_ifs(s: Shader, n: int) -> None:
    variables = [s.local(0) for _ in range(n * _LOCALS_A_LEVEL)]
    with ExitStack() as nest:
        for i in range(n):
            nest.enter_context(s.when(s.equal(s.read(i), i)))
            s.write(s.x, i)
        for i, variable in enumerate(variables):
            s.store(variable, s.read(i))
    _write_all(s, variables)


def live_across_deep_loops(s: Shader, n: int) -> None:
    variables = [s.local(0) for _ in range(n * _LOCALS_A_LEVEL)]
    with ExitStack() as nest:
        for _ in range(n):
            nest.enter_context(s.loop(s.x))
        for variable in variables:
            s.mix(variable, s.x)
    _write_all(s, variables)


def live_across_unrolled_breaks(s: Shader, n: int) -> None:
    """Unrolling repeats the edges, and passes the values through temporaries."""
    variables = [s.local(0) for _ in range(n)]
    with s.loop(2, "Unroll") as loop:
        for i, variable in enumerate(variables):
            s.mix(variable, s.read(i))
            s.leave_if(s.equal(s.load(variable), i), loop.merge)
    _write_all(s, variables)


def values_across_returns(s: Shader, n: int) -> None:
    """Inlining gives the loop another way out, so the values made in it need phis."""
    with s.function() as function:
        header, continuing, merge = s.new_id(), s.new_id(), s.new_id()
        s.label(header)
        s.do("LoopMerge", merge, continuing, "None")
        s.label(s.new_id())
        values = []
        for i in range(n):
            values.append(s.read(i))
            with s.when(s.equal(values[-1], function.parameter)):
                s.return_value(i)
        s.write(function.parameter, 0)
        s.label(continuing)
        s.end_block("BranchConditional", s.equal(s.read(0), 1), header, merge)
        s.label(merge)
        for i, value in enumerate(values):
            s.write(i + 1, value)
        s.return_value(0)
    s.write(0, s.call(function, s.x))


def live_in_blocks(s: Shader, n: int) -> None:
    """The function keeps its blocks, since it has too many joins for a region each."""
    variables = [s.local(0) for _ in range(n)]
    for i in s.ladder(s.read(0), n):
        s.store(variables[i], s.read(i))
    _write_all(s, variables)


def shift_register(s: Shader, n: int) -> None:
    variables = [s.local(0) for _ in range(n)]
    with s.loop(s.x) as loop:
        for i in range(n - 1):
            s.store(variables[i], s.load(variables[i + 1]))
        s.store(variables[-1], s.select(s.equal(s.read(s.load(loop.counter)), 1), 1, 0))
    s.write(0, s.select(s.equal(s.load(variables[0]), 1), s.x, 7))


def twin_counters(s: Shader, n: int) -> None:
    """Only the last counter differs, which tells the others apart one by one."""
    variables = [s.local(0) for _ in range(n)]
    with s.loop(s.x):
        for i in range(n):
            s.store(variables[i], s.add(s.load(variables[(i + 1) % n]), 2 if i == n - 1 else 1))
    s.write(0, s.load(variables[0]))


def invariant_phis(s: Shader, n: int) -> None:
    variables = [s.local(5) for _ in range(n)]
    with s.loop(s.x):
        for i in range(n):
            s.store(variables[i], s.load(variables[min(i + 1, n - 1)]))
    s.write(0, s.load(variables[0]))


def private_array(s: Shader, n: int) -> None:
    array = s.global_variable("Private", pointee=s.array_of(n))
    for i in range(n):
        with s.when(s.equal(s.x, i)):
            s.store(s.element(array, i, storage="Private"), s.read(i))
    _write_all(s, [s.element(array, i, storage="Private") for i in range(n)])


def privates_and_calls(s: Shader, n: int) -> None:
    for i in range(n):
        variable = s.global_variable("Private", 0)
        with s.function() as function:
            s.mix(variable, function.parameter)
            s.return_value(s.load(variable))
        s.write(i, s.call(function, s.call(function, s.x)))


# Each shape, with its size at scale 1.
VARIABLE_SHAPES: dict[Shape, int] = {
    case_locals: 1000,
    case_outer_locals: 1000,
    locals_between_returns: 1000,
    fields_between_breaks: 1000,
    deep_ifs_with_locals: 100,
    live_across_cases: 1000,
    live_across_fall_through: 1000,
    live_across_breaks: 700,
    live_across_continues: 700,
    live_across_returns: 700,
    live_across_early_exits: 1000,
    live_across_deep_ifs: 100,
    live_across_deep_loops: 100,
    live_across_unrolled_breaks: 70,
    values_across_returns: 1000,
    live_in_blocks: 1100,
    shift_register: 2000,
    twin_counters: 2000,
    invariant_phis: 2000,
    private_array: 800,
    privates_and_calls: 700,
}
