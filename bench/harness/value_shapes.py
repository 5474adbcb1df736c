"""Shaders in assembly with long chains of values, and with wide or deep types."""

from harness.assembly import Shader, Shape

# Whittle allows 1,024 levels of types, and one use of a tenth of that is too quick to measure.
_USES = 50
# The most indices that SPIR-V allows in one access chain.
_MAX_INDICES = 255


def select_chain(s: Shader, n: int) -> None:
    value = s.x
    for i in range(n):
        value = s.select(s.equal(value, i), i + 1, value)
    s.write(0, value)


def negations(s: Shader, n: int) -> None:
    value = s.x
    for i in range(n):
        value = s.op("ISub", "%uint", s.read(i), s.op("SNegate", "%uint", value))
    s.write(0, s.op("SNegate", "%uint", value))


def spec_chain(s: Shader, n: int) -> None:
    value = s.declare("SpecConstant %uint 1")
    s.annotations.append(f"OpDecorate {value} SpecId 0")
    for i in range(n):
        value = s.declare(f"SpecConstantOp %uint IAdd {value} {s.id_of(i)}")
    s.write(0, value)


def copies_of_pointer(s: Shader, n: int) -> None:
    pointer = s.word(1)
    for i in range(n):
        pointer = s.op("CopyObject", s.pointer_to("%uint", "StorageBuffer"), pointer)
        s.store(pointer, i % 7)


def inserts(s: Shader, n: int) -> None:
    array = s.array_of(n)
    value = s.op("Undef", array)
    for i in range(n):
        value = s.op("CompositeInsert", array, s.read(i), value, str(i))
    for i in range(n):
        s.write(i, s.op("CompositeExtract", "%uint", value, str(n - 1 - i)))


def wide_block(s: Shader, n: int) -> None:
    block = s.declare("TypeStruct" + " %uint" * n)
    variable = s.global_variable("Uniform", pointee=block)
    s.names += (f'OpMemberName {block} {i} "m{i}"' for i in range(n))
    s.annotations += (f"OpMemberDecorate {block} {i} Offset {4 * i}" for i in range(n))
    s.annotations += [
        f"OpDecorate {block} Block",
        f"OpDecorate {variable} DescriptorSet 0",
        f"OpDecorate {variable} Binding 1",
    ]
    for i in range(0, n, 2):
        s.write(i, s.load(s.element(variable, i, storage="Uniform")))


def table_copies(s: Shader, n: int) -> None:
    array = s.array_of(n)
    table = s.declare(f"ConstantComposite {array} " + " ".join(s.id_of(7 * i) for i in range(n)))
    for i in range(n):
        copy = s.local(pointee=array)
        s.store(copy, table)
        s.write(i, s.load(s.element(copy, s.read(i))))


def array_copies(s: Shader, n: int) -> None:
    length = 64
    array = s.array_of(length)
    source = s.local(pointee=array)
    s.store(s.element(source, 0), s.x)
    for i in range(n):
        copy = s.local(pointee=array)
        s.store(copy, s.op("Load", array, source))
        s.store(s.element(copy, i % length), s.read(i))
        source = copy
    for i in range(length):
        s.write(i, s.load(s.element(source, i)))


def deep_struct(s: Shader, n: int) -> None:
    """Each level holds the next twice, so the leaves are far too many to visit."""
    levels = ["%uint"]
    for _ in range(n):
        levels.append(s.declare(f"TypeStruct {levels[-1]} {levels[-1]}"))

    def first_leaf(pointer: str) -> str:
        for depth in range(n, 0, -_MAX_INDICES):
            indices = [0] * min(depth, _MAX_INDICES)
            pointee = levels[depth - len(indices)]
            pointer = s.op("AccessChain", s.pointer_to(pointee), pointer, *indices)
        return pointer

    null = s.declare(f"ConstantNull {levels[-1]}")
    for i in range(_USES):
        source, copy = s.local(null, levels[-1]), s.local(pointee=levels[-1])
        s.store(first_leaf(source), s.read(i))
        s.store(copy, s.op("Load", levels[-1], source))
        s.write(i + 1, s.load(first_leaf(copy)))


def deep_array(s: Shader, n: int) -> None:
    levels, constant = ["%uint"], s.id_of(3)
    for _ in range(n):
        levels.append(s.array_of(1, levels[-1]))
        constant = s.declare(f"ConstantComposite {levels[-1]} {constant}")
    for i in range(_USES):
        pointer = s.local(constant, levels[-1])
        for level in reversed(levels[:-1]):
            pointer = s.op("AccessChain", s.pointer_to(level), pointer, 0)
        with s.when(s.flag):
            s.store(pointer, s.x)
        s.write(i, s.load(pointer))


def deep_logical_copy(s: Shader, n: int) -> None:
    sources, targets = ["%uint"], ["%uint"]
    for _ in range(n):
        sources.append(s.array_of(1, sources[-1]))
        targets.append(s.array_of(1, targets[-1]))
    null = s.declare(f"ConstantNull {sources[-1]}")
    for i in range(_USES):
        value = s.op("CopyLogical", targets[-1], null)
        for level in reversed(targets[:-1]):
            value = s.op("CompositeExtract", level, value, "0")
        s.write(i, value)


# Each shape, with its size at scale 1.
VALUE_SHAPES: dict[Shape, int] = {
    select_chain: 3000,
    negations: 2000,
    spec_chain: 5000,
    copies_of_pointer: 5000,
    inserts: 1500,
    wide_block: 1500,
    table_copies: 1000,
    array_copies: 1000,
    deep_struct: 100,
    deep_array: 100,
    deep_logical_copy: 100,
}
