"""Shaders in assembly whose control flow grows: many edges, deep nests and long call chains."""

from contextlib import ExitStack

from harness.assembly import Shader, Shape

# SPIR-V allows 1,023 levels, and one nest of a tenth of that is too quick to measure.
_NESTS = 10


def breaks(s: Shader, n: int) -> None:
    total = s.local(1)
    with s.loop(s.x) as loop:
        for i in range(n):
            s.mix(total, i)
            s.leave_if(s.equal(s.load(total), i), loop.merge)
    s.write(0, s.load(total))


def continues(s: Shader, n: int) -> None:
    total = s.local(1)
    with s.loop(s.x) as loop:
        for i in range(n):
            s.mix(total, i)
            s.leave_if(s.equal(s.load(total), i), loop.continuing)
    s.write(0, s.load(total))


def returns(s: Shader, n: int) -> None:
    with s.function() as function:
        for i in range(n):
            with s.when(s.equal(function.parameter, i)):
                s.return_value(s.read(i))
        s.return_value(function.parameter)
    s.write(0, s.call(function, s.x))


def returns_in_loops(s: Shader, n: int) -> None:
    with s.function() as function:
        for i in range(n):
            with s.loop(function.parameter) as loop:
                index = s.load(loop.counter)
                with s.when(s.equal(s.read(index), i)):
                    s.return_value(index)
        s.return_value(function.parameter)
    s.write(0, s.call(function, s.x))


def fall_through(s: Shader, n: int) -> None:
    total = s.local(1)
    for i in s.cases(s.x, n, fall_through=True):
        s.mix(total, i)
    s.write(0, s.load(total))


def state_machine(s: Shader, n: int) -> None:
    state = s.local(0)
    with s.loop(s.x):
        for i in s.cases(s.load(state), n):
            s.write(i, s.x)
            s.store(state, i + 1)


def flags_chain(s: Shader, n: int) -> None:
    state = s.local(0)
    for i in range(n):
        with s.when(s.equal(s.load(state), i)), s.when(s.equal(s.read(i), i)):
            s.store(state, i + 1)
    s.write(0, s.load(state))


def twin_loops(s: Shader, n: int) -> None:
    for i in range(n):
        with s.loop(8) as loop:
            index = s.load(loop.counter)
            with s.when(s.op("ULessThan", "%bool", index, 2)):
                s.write(index, i)
            with s.when(s.flag):
                s.write(index, s.x)


def many_unrolls(s: Shader, n: int) -> None:
    total = s.local(1)
    for _ in range(n):
        with s.loop(1000, "Unroll"):
            s.mix(total, s.x)
    s.write(0, s.load(total))


def counter_guards(s: Shader, n: int) -> None:
    """Each guard might tell the trip count, but none does."""
    total = s.local(1)
    with s.loop(s.x, "Unroll") as loop:
        for i in range(n):
            s.leave_if(s.equal(s.load(loop.counter), 100_000 + i), loop.merge)
            s.mix(total, s.x)
    s.write(0, s.load(total))


def early_exits(s: Shader, n: int) -> None:
    """One if is left for its merge block from many places."""
    total = s.local(1)
    with s.when(s.flag) as merge:
        for i in range(n):
            s.mix(total, i)
            s.branch_if(s.equal(s.load(total), s.x), merge)
    s.write(0, s.load(total))


def ifs_with_early_exits(s: Shader, n: int) -> None:
    total = s.local(1)
    for i in range(n):
        with s.when(s.equal(s.read(i), i)) as merge:
            s.branch_if(s.equal(s.load(total), s.x), merge)
            s.mix(total, i)
    s.write(0, s.load(total))


def ifs_with_joins(s: Shader, n: int) -> None:
    total = s.local(1)
    for _ in range(n):
        for i in s.ladder(s.load(total), 2):
            s.mix(total, i)
    s.write(0, s.load(total))


def joins_before_merge(s: Shader, n: int) -> None:
    total = s.local(1)
    for _ in range(_NESTS):
        for i in s.ladder(s.load(total), n):
            s.mix(total, i)
    s.write(0, s.load(total))


def unstructured(s: Shader, n: int) -> None:
    """One early exit from an if, and then ordinary ifs with a variable each."""
    with s.when(s.flag) as merge:
        s.branch_if(s.equal(s.x, 9), merge)
        s.write(1, s.x)
    variables = [s.local(1) for _ in range(n)]
    for i, variable in enumerate(variables):
        with s.when(s.equal(s.x, i)):
            s.mix(variable, s.x)
    for i, variable in enumerate(variables):
        s.write(i, s.load(variable))


def deep_ifs(s: Shader, n: int) -> None:
    total = s.local(1)
    for _ in range(_NESTS):
        with ExitStack() as nest:
            for i in range(n):
                nest.callback(s.mix, total, 1)
                nest.enter_context(s.when(s.equal(s.read(i), i)))
                s.mix(total, i)
        s.write(s.x, s.load(total))


def deep_early_exits(s: Shader, n: int) -> None:
    total = s.local(1)
    for _ in range(_NESTS):
        with ExitStack() as nest:
            for i in range(n):
                merge = nest.enter_context(s.when(s.equal(s.read(i), i)))
                s.mix(total, i)
                s.branch_if(s.equal(s.load(total), s.x), merge)
        s.write(s.x, s.load(total))


def deep_loops(s: Shader, n: int) -> None:
    total = s.local(1)
    for _ in range(_NESTS):
        with ExitStack() as nest:
            for _ in range(n):
                loop = nest.enter_context(s.loop(s.x))
                nest.callback(s.mix, total, s.load(loop.counter))
    s.write(0, s.load(total))


def deep_returns(s: Shader, n: int) -> None:
    """Each loop of a nest may return."""
    for _ in range(_NESTS):
        with s.function() as function:
            with ExitStack() as nest:
                for i in range(n):
                    index = s.load(nest.enter_context(s.loop(function.parameter)).counter)
                    with s.when(s.equal(s.read(index), i)):
                        s.return_value(index)
            s.return_value(function.parameter)
        s.write(0, s.call(function, s.read(0)))


def nested_unroll(s: Shader, n: int) -> None:
    total = s.local(1)
    with ExitStack() as nest:
        for _ in range(n):
            nest.enter_context(s.loop(2, "Unroll"))
        s.mix(total, s.x)
    s.write(0, s.load(total))


def deep_then_loop(s: Shader, n: int) -> None:
    """Unrolling a loop with a continue or a break adds levels to those around it."""
    for _ in range(_NESTS):
        with ExitStack() as nest:
            for i in range(n):
                s.write(1, i)
                nest.enter_context(s.when(s.equal(s.read(i + 2), i), "DontFlatten"))
            with s.loop(3, "Unroll") as loop:
                for i in range(3):
                    s.write(i, s.load(loop.counter))
                    s.leave_if(s.equal(s.read(i + 5), i), loop.continuing)
                s.write(5, s.x)
            with s.loop(4, "Unroll") as loop:
                s.write(s.load(loop.counter), s.x)
                s.leave_if(s.equal(s.read(9), 1), loop.merge)
                s.write(10, s.x)


def chain_with_returns(s: Shader, n: int) -> None:
    with s.function() as callee:
        s.return_value(callee.parameter)
    for i in range(n):
        with s.function() as caller:
            with s.when(s.equal(caller.parameter, i)):
                s.return_value(s.read(i))
            s.return_value(s.call(callee, s.add(caller.parameter, 3)))
        callee = caller
    s.write(0, s.call(callee, s.x))


def chain_called_twice(s: Shader, n: int) -> None:
    with s.function() as callee:
        s.return_value(s.read(callee.parameter))
    for _ in range(n):
        with s.function() as caller:
            s.return_value(s.call(callee, s.call(callee, caller.parameter)))
        callee = caller
    s.write(0, s.call(callee, s.x))


def chain_with_locals(s: Shader, n: int) -> None:
    with s.function() as callee:
        s.return_value(callee.parameter)
    for _ in range(n):
        with s.function() as caller:
            result = s.local()
            s.store(result, s.call(callee, caller.parameter))
            s.mix(result, caller.parameter)
            s.return_value(s.load(result))
        callee = caller
    s.write(0, s.call(callee, s.x))


def entry_points(s: Shader, n: int) -> None:
    for i in range(n):
        with s.entry_point():
            s.write(i, i)


# Each shape, with its size at scale 1.
CONTROL_SHAPES: dict[Shape, int] = {
    breaks: 1000,
    continues: 1000,
    returns: 1500,
    returns_in_loops: 500,
    fall_through: 1500,
    state_machine: 1500,
    flags_chain: 800,
    twin_loops: 400,
    many_unrolls: 500,
    counter_guards: 1000,
    early_exits: 1200,
    ifs_with_early_exits: 700,
    ifs_with_joins: 700,
    joins_before_merge: 50,
    unstructured: 800,
    deep_ifs: 100,
    deep_early_exits: 50,
    deep_loops: 90,
    deep_returns: 90,
    nested_unroll: 90,
    deep_then_loop: 102,
    chain_with_returns: 800,
    chain_called_twice: 1500,
    chain_with_locals: 1000,
    entry_points: 1500,
}
