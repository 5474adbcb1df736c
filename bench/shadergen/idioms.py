"""Statements that programmers often write, and that the tools which read our output get wrong."""

from shadergen.context import Context, Variable
from shadergen.expressions import Expressions
from shadergen.glsl_types import INT, UINT, Array, Vector
from shadergen.statements import Lines, Position, StatementForms, indent


class Idioms:
    def __init__(self, context: Context, expressions: Expressions) -> None:
        self._context = context
        self._expressions = expressions

    def forms(self) -> StatementForms:
        forms: StatementForms = {self._scan: 1.2, self._rotate: 1.2, self._keep_old_value: 0.7}
        if not self._context.profile.portable:
            forms[self._copy_record] = 0.7
        return forms

    def _local(self, kind: Vector) -> tuple[str, str]:
        """A new variable's name and declaration. Later statements may use it."""
        value = self._expressions.make(kind, 0)
        variable = self._context.declare(Variable(self._context.new_name("v"), kind))
        return variable.name, f"{kind} {variable.name} = {value};"

    def _trips(self) -> str:
        return self._context.pick(["2", "3", "4", "(level & 3)", "int(knobs.y & 3u)"])

    def _scan(self, _position: Position) -> Lines:
        """`sum += array[i++]`, where the load uses the counter's value from before the step."""
        context = self._context
        arrays = [
            variable
            for variable in context.variables()
            if variable.type == Array(Vector(UINT), 4) or variable.type == Array(Vector(INT), 4)
        ]
        array, i, trips = context.pick(arrays).name, context.new_name("i"), self._trips()
        total, declaration = self._local(Vector(UINT))
        declarations = [declaration, f"int {i} = 0;"]
        context.random.shuffle(declarations)
        step = context.pick([f"{total} += ", f"{total} ^= ", f"{total} = {total} * 3u + "])
        add = f"{step}uint({array}[{i}++]);"
        loops = [f"while ({i} < {trips}) {add}", f"do {add} while ({i} < {trips});"]
        context.cost += 15
        return [*declarations, context.pick(loops), f"note({total});"]

    def _rotate(self, _position: Position) -> Lines:
        """Loop variables that take each other's old values, so that their phis read each other."""
        context = self._context
        kind = Vector(UINT, context.pick([1, 1, 2]))
        made = [self._local(kind) for _ in range(context.between(2, 4))]
        names = [name for name, _ in made]
        context.random.shuffle(names)
        saved, i = context.new_name("v"), context.new_name("i")
        first = context.pick([names[0], f"{names[0]} + {names[-1]}", f"{names[0]} * 3u + 1u"])
        moves = zip(names, [*names[1:], saved], strict=True)
        body = [f"{kind} {saved} = {first};", *(f"{to} = {source};" for to, source in moves)]
        trips = self._trips()
        loops = [
            [f"for (int {i} = 0; {i} < {trips}; {i}++) {{", *indent(body), "}"],
            [f"int {i} = 0;", f"while ({i}++ < {trips}) {{", *indent(body), "}"],
            [f"int {i} = 0;", "do {", *indent(body), f"}} while (++{i} < {trips});"],
        ]
        context.cost += 10 + 3 * len(names)
        declarations = [declaration for _, declaration in made]
        return [*declarations, *context.pick(loops), *(f"note({name});" for name in names)]

    def _keep_old_value(self, _position: Position) -> Lines:
        """A value that is loaded before a loop, which uses it and then overwrites its place."""
        context = self._context
        old, i = context.new_name("v"), context.new_name("i")
        place, other = (f"cells[id].words[{n}]" for n in context.random.sample([0, 1], 2))
        step = self._expressions.make(Vector(UINT), 0)
        context.cost += 20
        return [
            f"uint {old} = {place};",
            f"for (int {i} = 0; {i} < {self._trips()}; {i}++) {{",
            *indent([f"{other} += {old};", f"{place} += {step};"]),
            "}",
        ]

    def _copy_record(self, _position: Position) -> Lines:
        """A struct moves between layouts, which from SPIR-V 1.4 on is an OpCopyLogical."""
        context = self._context
        record = context.structs[0]
        name = context.new_name("v")
        lines = [f"{record} {name} = setting;"]
        if context.chance(0.5):
            other = self._expressions.storable(record, 1)
            lines.append(f"if ({self._expressions.condition()}) {name} = {other};")
        context.declare(Variable(name, record, writable=False, in_buffer=True))
        context.cost += 20
        return [*lines, f"cells[id].record = {name};"]
