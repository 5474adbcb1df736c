"""Statements: assignments, branches, loops and every way to leave them."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from shadergen.context import Context, Variable
from shadergen.expressions import Expressions
from shadergen.glsl_types import BOOL, INT, UINT, Array, Struct, Type, Vector, holds_floats, parts
from shadergen.integers import spell

Lines = list[str]
StatementForms = dict[Callable[..., Lines | None], float]

_MAX_NESTING = 4
_MAX_LOOP_NESTING = 3
_LOOP_HINTS = ["", "", "[[unroll]] ", "[[unroll]] ", "[[dont_unroll]] "]
_BRANCH_HINTS = ["", "", "", "", "", "", "[[flatten]] ", "[[dont_flatten]] "]


@dataclass(frozen=True)
class Position:
    """What may be written at a point of a function."""

    # Makes the statements that leave the function, where that is allowed.
    leave: Callable[[], Lines] | None
    can_break: bool = False
    can_continue: bool = False
    nesting: int = 0
    loops: int = 0


def indent(lines: Lines) -> Lines:
    return [f"  {line}" for line in lines]


class Statements:
    def __init__(self, context: Context, expressions: Expressions) -> None:
        self._context = context
        self._expressions = expressions
        # Forms that only this kind of shader has.
        self.more_forms: StatementForms = {}
        # Arrays of two words in memory that no other invocation touches.
        self.word_pairs = ["cells[id].words"] * 2

    def sequence(self, position: Position, count: int) -> Lines:
        """Up to `count` statements in the current scope."""
        makers: StatementForms = {
            self._declare: 6,
            self._assign: 7,
            self._update: 5,
            self._observe_expression: 3,
            self._call_statement: 4,
            self._swap: 0.7,
            self._store_and_load: 1.5,
            self._guarded_exit: 6,
            **self.more_forms,
        }
        if not self._context.profile.portable:
            makers |= {self._atomic: 0.6, self._wide_arithmetic: 0.3}
        if position.nesting < _MAX_NESTING:
            makers |= {self._branch: 6, self._twin_branches: 2, self._switch: 2.5}
            makers |= {self._late_initialization: 1, self._run_once: 0.7}
            if position.loops < _MAX_LOOP_NESTING:
                makers |= {self._for_loop: 5, self._while_loop: 2.5}
        lines: Lines = []
        for _ in range(count):
            if lines and not self._context.has_room():
                break
            lines += self._context.first_made(makers, position)
        return lines

    def observe(self, variables: list[Variable], chance: float) -> Lines:
        """Folds some of the variables into the trace. The others may well be dead."""
        lines = []
        for variable in variables:
            if variable.writable and not variable.in_buffer and self._context.chance(chance):
                leaves = _leaves(variable.name, variable.type)
                chosen = self._context.random.sample(leaves, min(len(leaves), 3))
                lines += [self._trace(text, leaf) for text, leaf in chosen]
        return lines

    def _trace(self, text: str, leaf: Vector) -> str:
        self._context.cost += 2 + leaf.lanes
        words = Vector(UINT, leaf.lanes)
        if leaf.kind.is_float:
            text = f"{Vector(INT, leaf.lanes)}({text})"
        elif leaf.kind.bits == 64:
            text = f"({text}) ^ (({text}) >> 32)"
        return f"note({words}({text}));"

    def _block(self, position: Position, *variables: Variable, may_exit: bool = True) -> Lines:
        context = self._context
        inner = replace(position, nesting=position.nesting + 1)
        with context.scope(*variables) as scope:
            lines = self.sequence(inner, context.pick([0, 1, 1, 1, 2, 2, 3]))
            lines += self.observe(scope.variables, 0.7)
            if may_exit and context.chance(0.2):
                lines += self._exit(position) or []
        return indent(lines)

    def _depth(self) -> int:
        return self._context.pick([0, 1, 1, 2, 2, 3])

    def _new_variable(self, wanted: Type, depth: int) -> Lines:
        value = self._expressions.storable(wanted, depth)
        variable = self._context.declare(Variable(self._context.new_name("v"), wanted))
        precise = "precise " if holds_floats(wanted) and self._context.chance(0.1) else ""
        # glslang can run out of memory when it follows `precise` through an aggregate in a loop.
        if isinstance(wanted, Array | Struct):
            precise = ""
        return [f"{precise}{wanted} {variable.name} = {value};"]

    def _declare(self, _position: Position) -> Lines:
        # The front end folds literals, but not variables that hold them.
        depth = -1 if self._context.chance(0.25) else self._depth()
        return self._new_variable(self._context.any_type(), depth)

    def _any_target(self, stop_chance: float) -> tuple[str, Type]:
        variable = self._context.pick_recent([v for v in self._context.variables() if v.writable])
        wanted = self._expressions.any_part(variable.type, stop_chance)
        return str(self._expressions.target(wanted)), wanted

    def _assign(self, _position: Position) -> Lines:
        target, wanted = self._any_target(0.5)
        return [f"{target} = {self._expressions.storable(wanted, self._depth())};"]

    def _update(self, _position: Position) -> Lines | None:
        target, wanted = self._any_target(0.2)
        if not (isinstance(wanted, Vector) and wanted.kind.is_integer):
            return None
        if self._context.chance(0.2):
            return [f"{target}{self._context.pick(['++', '--'])};"]
        operator = self._context.pick("+++-*^^|&")
        return [f"{target} {operator}= {self._expressions.make(wanted, self._depth())};"]

    def _observe_expression(self, _position: Position) -> Lines:
        wanted = self._context.any_vector()
        return [self._trace(str(self._expressions.make(wanted, 1 + self._depth())), wanted)]

    def _call_statement(self, _position: Position) -> Lines | None:
        context = self._context
        if not context.functions:
            return None
        function = context.pick_recent(context.functions)
        if not context.has_room(function.cost // 2):
            return None
        lines = []
        for qualifier, wanted in function.parameters:
            if qualifier in ("out", "inout") and context.chance(0.6):
                lines += self._new_variable(wanted, 0)
        call = self._expressions.call(function, 1)
        if call is None:
            return lines or None
        if function.result is None or context.chance(0.15):
            return [*lines, f"{call};"]
        result = context.declare(Variable(context.new_name("v"), function.result))
        return [*lines, f"{result.type} {result.name} = {call};"]

    def _swap(self, _position: Position) -> Lines | None:
        """In a loop this makes phis that feed each other."""
        first, wanted = self._any_target(0.7)
        if holds_floats(wanted):
            return None
        second, saved = self._expressions.target(wanted), self._context.new_name("v")
        self._context.declare(Variable(saved, wanted))
        return [f"{wanted} {saved} = {first};", f"{first} = {second};", f"{second} = {saved};"]

    def _store_and_load(self, position: Position) -> Lines:
        """A store, something that may or may not overwrite it, and a load."""
        context = self._context
        arrays = self.word_pairs
        other = f"{context.pick(arrays)}[{self._expressions.index(2)}]"
        array = context.pick(arrays)
        # Shared memory starts undefined, so there the load must not stray from the store.
        index = context.between(0, 1) if array == "slots[lane]" else self._expressions.index(2)
        place = f"{array}[{index}]"
        first, second = (self._expressions.make(Vector(UINT), 0) for _ in range(2))
        context.cost += 12
        between = [f"{other} = {second};"] if context.chance(0.6) else self.sequence(position, 1)
        return [f"{place} = {first};", *between, f"note({place});"]

    def _atomic(self, _position: Position) -> Lines:
        context = self._context
        operand = self._expressions.make(Vector(UINT), 1)
        operation = context.pick(["Add", "Xor", "Max"])
        context.cost += 10
        if context.chance(0.5):
            return [f"atomic{operation}(total{operation}, {operand});"]
        return [f"note(atomic{operation}(cells[id].words[{context.between(0, 1)}], {operand}));"]

    def _wide_arithmetic(self, _position: Position) -> Lines:
        context = self._context
        left, right = (self._expressions.make(Vector(UINT), 0) for _ in range(2))
        low, high = (context.declare(Variable(context.new_name("v"), Vector(UINT))) for _ in "lh")
        name = context.pick(["uaddCarry", "usubBorrow", "umulExtended"])
        if name == "umulExtended":
            call = f"{name}({left}, {right}, {high.name}, {low.name});"
        else:
            call = f"{low.name} = {name}({left}, {right}, {high.name});"
        return [f"uint {low.name}, {high.name};", call]

    def _exit(self, position: Position) -> Lines | None:
        exits = ["break"] * 2 * position.can_break + ["continue"] * 2 * position.can_continue
        exits += ["return"] * (position.leave is not None)
        if not exits:
            return None
        chosen = self._context.pick(exits)
        self._context.cost += 3
        return position.leave() if chosen == "return" and position.leave else [f"{chosen};"]

    def _guarded_exit(self, position: Position) -> Lines | None:
        if position.nesting == 0 and self._context.chance(0.6):
            return None
        lines = self._exit(position)
        return lines and [f"if ({self._expressions.condition()}) {{", *indent(lines), "}"]

    def _branch(self, position: Position) -> Lines:
        context = self._context
        context.cost += 3
        lines = [f"{context.pick(_BRANCH_HINTS)}if ({self._expressions.condition()}) {{"]
        lines += self._block(position)
        while context.chance(0.15):
            lines += [f"}} else if ({self._expressions.condition()}) {{", *self._block(position)]
        if context.chance(0.55):
            lines += ["} else {", *self._block(position)]
        return [*lines, "}"]

    def _twin_branches(self, position: Position) -> Lines:
        """Both arms compute one expression, perhaps after changing what it reads."""
        context = self._context
        condition = self._expressions.condition()
        wanted = context.any_vector()
        shared = self._expressions.storable(wanted, 2)

        def arm() -> Lines:
            with context.scope():
                inner = replace(position, nesting=position.nesting + 1)
                lines = self.sequence(inner, context.pick([0, 0, 1]))
                twin = context.declare(Variable(context.new_name("v"), wanted))
                lines += [f"{wanted} {twin.name} = {shared};", *self._assign(inner)]
                return indent(lines + self.observe([twin], 0.8))

        return [f"if ({condition}) {{", *arm(), "} else {", *arm(), "}"]

    def _late_initialization(self, position: Position) -> Lines:
        """A variable that is undefined on some paths, and read only on the others."""
        context = self._context
        late = Variable(context.new_name("v"), context.any_type())
        guard = Variable(context.new_name("v"), Vector(BOOL), writable=False)
        lines = [
            f"{late.type} {late.name};",
            f"bool {guard.name} = {self._expressions.condition()};",
            f"if ({guard.name}) {late.name} = {self._expressions.storable(late.type, 1)};",
        ]
        context.declare(guard)
        lines += self.sequence(replace(position, nesting=position.nesting + 1), 1)
        return [*lines, f"if ({guard.name}) {{", *self._block(position, late), "}"]

    def _switch(self, position: Position) -> Lines:
        context = self._context
        kind = context.pick([INT, UINT])
        selector = (
            f"{self._expressions.make(Vector(kind), 1)} & {spell(kind, context.pick([3, 7]))}"
        )
        numbers = context.random.sample([0, 1, 2, 3, 4, 7, -1], context.between(0, 5))
        labels = [f"case {spell(kind, number)}:" for number in numbers]
        if not labels or context.chance(0.7):
            labels.insert(context.between(0, len(labels)), "default:")
        inside = replace(position, can_break=True)
        lines = [f"switch ({selector}) {{"]
        for label in labels:
            context.cost += 3
            if label != labels[-1] and context.chance(0.2):
                lines.append(label)
                continue
            ending = self._exit(inside) if context.chance(0.7) else None
            if label == labels[-1]:
                ending = ending or ["break;"]
            body = self._block(inside, may_exit=False)
            lines += [f"{label} {{", *body, *indent(ending or []), "}"]
        return [*lines, "}"]

    def _loop_body(self, position: Position, *counters: Variable) -> Lines:
        inside = replace(position, can_break=True, can_continue=True, loops=position.loops + 1)
        self._context.cost += 6
        with self._context.scope(*counters):
            carried = self._update(inside) or self._assign(inside)
            body = self._block(inside, may_exit=self._context.chance(0.4))
        return indent(carried) + body

    def _run_once(self, position: Position) -> Lines:
        return ["do {", *self._loop_body(position), "} while (false);"]

    def _trips(self) -> tuple[str, int]:
        """A small count of iterations, and the most that it can be if it is a literal."""
        if self._context.chance(0.6):
            trips = self._context.pick([0, 1, 2, 2, 3, 3, 4])
            return str(trips), trips
        return f"({self._expressions.make(Vector(INT), 0)} & 3)", 1

    def _for_loop(self, position: Position) -> Lines:
        context = self._context
        kind = context.pick([INT, INT, UINT])
        counter = Variable(context.new_name("counter"), Vector(kind), writable=False)
        trips, copies = self._trips()
        header = _counted_header(context, counter, trips, may_vary=not trips.isdigit())
        counters = [counter]
        if context.chance(0.25):
            # A second induction variable, which may or may not keep step with the first.
            twin = replace(counter, name=context.new_name("counter"))
            counters.append(twin)
            header[0] += f", {twin.name} = {spell(kind, context.pick([0, 0, 1]))}"
            header[2] += f", {twin.name} += {spell(kind, context.pick([1, 1, 2]))}"
        if context.chance(0.15):
            with context.scope(*counters):
                header[1] += f" && {self._expressions.condition()}"
        if context.chance(0.15):
            with context.scope(*counters):
                header[2] += ", " + self._assign(position)[0].removesuffix(";")
        outside = context.chance(0.2)
        cost_before = context.cost
        body = self._loop_body(position, *counters)
        context.cost += (context.cost - cost_before) * max(0, copies - 1)
        start, hint = f"{kind.name} {header[0]};", context.pick(_LOOP_HINTS)
        if not outside:
            return [f"{hint}for ({start} {header[1]}; {header[2]}) {{", *body, "}"]
        loop = [f"{hint}for (; {header[1]}; {header[2]}) {{", *body, "}"]
        return [start, *loop, self._trace(context.declare(counter).name, Vector(kind))]

    def _while_loop(self, position: Position) -> Lines:
        context = self._context
        counter = Variable(context.new_name("counter"), Vector(INT), writable=False)
        trips, copies = self._trips()
        name, hint = context.declare(counter).name, context.pick(_LOOP_HINTS)
        test = f"{name}++ < {trips}"
        if context.chance(0.3):
            test += f" && {self._expressions.condition()}"
        cost_before = context.cost
        body = self._loop_body(position)
        context.cost += (context.cost - cost_before) * max(0, copies - 1)
        forms = [
            [f"{hint}while ({test}) {{", *body, "}"],
            [f"{hint}do {{", *body, f"}} while ({test});"],
            [f"{hint}while (true) {{", f"  if (!({test})) break;", *body, "}"],
            [f"{hint}for (;;) {{", f"  if ({test}) {{", *indent(body), "  } else break;", "}"],
        ]
        return [f"int {name} = 0;", *context.pick(forms)]


def _counted_header(context: Context, counter: Variable, trips: str, may_vary: bool) -> Lines:
    """The three parts of a for loop that runs about `trips` times."""
    i, count = counter.name, f"{counter.type}({trips})"
    zero, one, two = (f"{counter.type}({number})" for number in range(3))
    headers = [
        [f"{i} = {zero}", f"{i} < {count}", f"{i}++"],
        [f"{i} = {zero}", f"{i} < {count}", f"++{i}"],
        [f"{i} = {one}", f"{i} <= {count}", f"{i} += {one}"],
        [f"{i} = {count}", f"{i} > {zero}", f"{i}--"],
        [f"{i} = {count}", f"{zero} != {i}", f"{i} -= {one}"],
        [f"{i} = {one}", f"{i} < {count} * {two}", f"{i} += {two}"],
        [f"{i} = {one}", f"{i} < {one} << {count}", f"{i} *= {two}"],
        [f"{i} = {one} << {count}", f"{i} > {one}", f"{i} >>= 1"],
    ]
    # These would never end if the count changed while the loop ran.
    if not may_vary:
        near_wrap = f"{counter.type}({context.pick(['0x7ffffffeu', '0xfffffffeu'])})"
        headers.append([f"{i} = {zero}", f"{i} != {count}", f"{i}++"])
        headers.append([f"{i} = {near_wrap}", f"{i} != {near_wrap} + {count}", f"{i}++"])
    return context.pick(headers)


def _leaves(text: str, whole: Type) -> list[tuple[str, Vector]]:
    """Every scalar and vector within a value."""
    if isinstance(whole, Vector):
        return [(text, whole)]
    step = "{}.m{}" if isinstance(whole, Struct) else "{}[{}]"
    inner = enumerate(parts(whole))
    return [leaf for i, part in inner for leaf in _leaves(step.format(text, i), part)]
