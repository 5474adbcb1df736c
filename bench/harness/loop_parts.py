"""The surroundings of a generated Swift loop: its container, where that is held, and its form.

The text is Swift with holes, which `random_loops` fills and indents. `$id` makes a name unique to
its case, and `$inline` is `@inline(never)` or nothing. `n` is the size of the run, `i` the number
of the trip, and `total` collects results so that no work is dead.
"""

from dataclasses import dataclass
from enum import Enum, auto


class Effect(Enum):
    """What a mutation does to the number of elements. Only `GROWS` suits an empty container."""

    GROWS = auto()
    KEEPS = auto()
    SHRINKS = auto()


GROWS, KEEPS, SHRINKS = Effect


@dataclass(frozen=True)
class Element:
    """`value` depends on `i`, and `number` turns the element `$e` into an Int in constant time."""

    name: str
    type: str
    value: str
    number: str
    declarations: str = ""


INT = Element("Int", "Int", "i", "$e")
ELEMENTS = [
    INT,
    Element("String", "String", '"item \\(i)"', "$e.utf8.count"),
    Element(
        "class",
        "Node$id",
        "Node$id(weight: i)",
        "$e.weight",
        """final class Node$id {
            let weight: Int
            init(weight: Int) {
                self.weight = weight
            }
        }""",
    ),
    Element(
        "struct",
        "Point$id",
        "Point$id(x: i, y: 1)",
        "$e.x",
        """struct Point$id {
            var x: Int
            var y: Int
        }""",
    ),
]


@dataclass(frozen=True)
class Mutation:
    """Changes the container `$c` in amortized constant time. `$slot` is a valid position."""

    name: str
    effect: Effect
    code: str


@dataclass(frozen=True)
class Container:
    """`$E` is the element type, `$element` a value of it, and `$c` the container.

    `filled` has `$count` elements. `size` and `peek` take constant time, and `peek` reads the
    buffer. `view` shares the buffer, and `joined` is a new container with one more element.
    """

    name: str
    type: str
    empty: str
    filled: str
    mutations: tuple[Mutation, ...]
    size: str = "$c.count"
    peek: str = "($c.last.map { $number{$0} } ?? 0)"
    view: str = ""
    joined: str = ""
    declarations: str = ""
    has_element: bool = True
    weight: int = 2


ARRAY_MUTATIONS = (
    Mutation("append", GROWS, "$c.append($element)"),
    Mutation("append", GROWS, "$c.append($element)"),
    Mutation("+=", GROWS, "$c += [$element]"),
    Mutation("append(contentsOf:)", GROWS, "$c.append(contentsOf: [$element, $element])"),
    Mutation("insert(at:)", GROWS, "$c.insert($element, at: $c.endIndex)"),
    Mutation("subscript store", KEEPS, "$c[$slot] = $element"),
    Mutation("subscript store", KEEPS, "$c[$slot] = $element"),
    Mutation("swapAt", KEEPS, "$c.swapAt($slot, 0)"),
    Mutation("removeLast", SHRINKS, "$c.removeLast()"),
    Mutation("popLast", SHRINKS, "_ = $c.popLast()"),
)
ELEMENT_LIST = "(0..<$count).map { i in $element }"


def array_like(name: str, spelling: str, filled: str, weight: int) -> Container:
    return Container(
        name,
        spelling,
        f"{spelling}()",
        filled,
        ARRAY_MUTATIONS,
        view="$c.suffix(2)",
        joined="$c + [$element]",
        weight=weight,
    )


CONTAINERS = [
    array_like("Array", "[$E]", ELEMENT_LIST, 8),
    array_like("ContiguousArray", "ContiguousArray<$E>", f"ContiguousArray({ELEMENT_LIST})", 2),
    array_like("ArraySlice", "ArraySlice<$E>", f"ArraySlice({ELEMENT_LIST})", 2),
    Container(
        "String",
        "String",
        "String()",
        'String(repeating: "ab", count: $count)',
        (
            Mutation("+=", GROWS, '$c += "word "'),
            Mutation("+=", GROWS, '$c += "\\(i), "'),
            Mutation("append", GROWS, '$c.append(Character("x"))'),
            Mutation("append(contentsOf:)", GROWS, "$c.append(contentsOf: String(i))"),
            Mutation("removeLast", SHRINKS, "$c.removeLast()"),
        ),
        size="$c.utf8.count",
        peek="Int($c.utf8.last ?? 0)",
        view="$c.suffix(2)",
        joined='$c + "word "',
        has_element=False,
        weight=4,
    ),
    Container(
        "Dictionary",
        "[Int: $E]",
        "[Int: $E]()",
        "Dictionary(uniqueKeysWithValues: (0..<$count).map { i in (i, $element) })",
        (
            Mutation("subscript insert", GROWS, "$c[i] = $element"),
            Mutation("updateValue", GROWS, "$c.updateValue($element, forKey: i)"),
            Mutation("subscript store", KEEPS, "$c[$slot] = $element"),
            Mutation("removeValue", SHRINKS, "$c.removeValue(forKey: i)"),
        ),
        peek="($c[1].map { $number{$0} } ?? 0)",
        view="$c.keys",
        joined="$c.merging([i: $element]) { _, new in new }",
        weight=4,
    ),
    Container(
        "Dictionary of counts",
        "[String: Int]",
        "[String: Int]()",
        'Dictionary(uniqueKeysWithValues: (0..<$count).map { ("k\\($0)", 0) })',
        (
            Mutation("default: +=", GROWS, '$c["k\\(i)", default: 0] += 1'),
            Mutation("default: +=", KEEPS, '$c["k\\($slot)", default: 0] += 1'),
            Mutation("subscript = nil", SHRINKS, '$c["k\\(i)"] = nil'),
        ),
        peek='($c["k1"] ?? 0)',
        view="$c.values",
        has_element=False,
        weight=1,
    ),
    Container(
        "Set",
        "Set<Int>",
        "Set<Int>()",
        "Set(0..<$count)",
        (
            Mutation("insert", GROWS, "$c.insert(-i)"),
            Mutation("update(with:)", GROWS, "$c.update(with: i)"),
            Mutation("formUnion", GROWS, "$c.formUnion([-i, -i - 1])"),
            Mutation("remove", SHRINKS, "$c.remove(i)"),
        ),
        peek="($c.contains(1) ? 1 : 0)",
        joined="$c.union([-i])",
        has_element=False,
        weight=3,
    ),
    Container(
        "Data",
        "Data",
        "Data()",
        "Data(repeating: 7, count: $count)",
        (
            Mutation("append", GROWS, "$c.append(UInt8(truncatingIfNeeded: i))"),
            Mutation("append(contentsOf:)", GROWS, "$c.append(contentsOf: [13, 10, 13, 10])"),
            Mutation("subscript store", KEEPS, "$c[$slot] = UInt8(truncatingIfNeeded: i)"),
        ),
        peek="Int($c.last ?? 0)",
        view="$c.suffix(20)",
        joined="$c + Data([13, 10, 13, 10])",
        has_element=False,
        weight=3,
    ),
    Container(
        "struct of Array",
        "Stack$id<$E>",
        "Stack$id<$E>()",
        f"Stack$id<$E>(items: {ELEMENT_LIST})",
        (
            Mutation("mutating method", GROWS, "$c.push($element)"),
            Mutation("mutating method", SHRINKS, "$c.drop()"),
            Mutation("append", GROWS, "$c.items.append($element)"),
            Mutation("subscript store", KEEPS, "$c.items[$slot] = $element"),
        ),
        size="$c.items.count",
        peek="($c.items.last.map { $number{$0} } ?? 0)",
        view="$c.items.suffix(2)",
        declarations="""struct Stack$id<Item> {
            var items: [Item] = []
            var pushes = 0
            $inline
            mutating func push(_ item: Item) {
                items.append(item)
                pushes += 1
            }
            mutating func drop() {
                items.removeLast()
            }
        }""",
        weight=3,
    ),
    Container(
        "struct of String and Dictionary",
        "Document$id",
        "Document$id()",
        'Document$id(text: String(repeating: "ab", count: $count))',
        (
            Mutation("mutating method", GROWS, "$c.addLine(i)"),
            Mutation("+=", GROWS, '$c.text += "word "'),
        ),
        size="$c.text.utf8.count",
        peek="(Int($c.text.utf8.last ?? 0) &+ ($c.offsets[1] ?? 0))",
        declarations="""struct Document$id {
            var text = ""
            var offsets: [Int: Int] = [:]
            $inline
            mutating func addLine(_ number: Int) {
                offsets[number] = text.utf8.count
                text += "line\\n"
            }
        }""",
        has_element=False,
        weight=1,
    ),
    Container(
        "Array of Arrays",
        "[[$E]]",
        "[[$E]](repeating: [], count: 2)",
        f"[{ELEMENT_LIST}, []]",
        (
            Mutation("inner append", GROWS, "$c[i % 2].append($element)"),
            Mutation("append", GROWS, "$c.append([$element])"),
            Mutation("inner subscript store", KEEPS, "$c[0][$slot] = $element"),
        ),
        size="($c.count &+ $c[0].count)",
        peek="($c[0].last.map { $number{$0} } ?? 0)",
        view="$c.prefix(2)",
    ),
    Container(
        "Dictionary of Sets",
        "[Int: Set<Int>]",
        "[Int: Set<Int>]()",
        "[0: Set(0..<$count)]",
        (
            Mutation("default: insert", GROWS, "$c[i % 3, default: []].insert(-i)"),
            Mutation("inner remove", SHRINKS, "$c[0]?.remove(i)"),
        ),
        size="($c[0]?.count ?? 0)",
        peek="($c[0]?.contains(1) == true ? 1 : 0)",
        has_element=False,
        weight=1,
    ),
]


@dataclass(frozen=True)
class Layer:
    """A value of `type` around a value of type `$V`.

    `made` builds it from `$v`, and `path` leads from the layer `$l` to that value. A layer with
    room for a second value builds that from `$w` and reaches it by `spare`.
    """

    name: str
    type: str
    made: str
    path: str
    spare: str = ""
    declarations: str = ""


BARE = Layer("none", "$V", "$v", "$l")
OPTIONAL = Layer("Optional", "$V?", "Optional($v)", "$l!")
ARRAY_ELEMENT = Layer("array element", "[$V]", "[$v, $w]", "$l[0]", "$l[1]")
DICTIONARY_VALUE = Layer(
    "dictionary value", "[String: $V]", '["main": $v, "side": $w]', '$l["main"]!', '$l["side"]!'
)

# These are meant to allow mutation in place, so they can go around any shape.
LAYERS = [
    OPTIONAL,
    ARRAY_ELEMENT,
    DICTIONARY_VALUE,
    Layer("tuple", "(front: $V, back: $V)", "(front: $v, back: $w)", "$l.front", "$l.back"),
    Layer(
        "struct field",
        "Pair$id",
        "Pair$id(front: $v, back: $w)",
        "$l.front",
        "$l.back",
        """struct Pair$id {
            var front: $V
            var back: $V
        }""",
    ),
    Layer(
        "generic class",
        "Box$id<$V>",
        "Box$id<$V>($v)",
        "$l.value",
        declarations="""final class Box$id<Value> {
            var value: Value
            init(_ value: Value) {
                self.value = value
            }
        }""",
    ),
    Layer(
        "existential",
        "(any Storage$id)",
        "(Memory$id(stored: $v) as any Storage$id)",
        "$l.stored",
        declarations="""protocol Storage$id {
            var stored: $V { get set }
        }

        struct Memory$id: Storage$id {
            var stored: $V
        }""",
    ),
    Layer(
        "property wrapper",
        "Settings$id",
        "Settings$id(entry: $v)",
        "$l.entry",
        declarations="""@propertyWrapper
        struct Plain$id<Value> {
            var wrappedValue: Value
        }

        struct Settings$id {
            @Plain$id var entry: $V
        }""",
    ),
]


@dataclass(frozen=True)
class Place:
    """Declares a variable of type `$H` that starts as `$initial`, and the entry `run$id`.

    `$body` has the loop and returns the result. It reaches the variable by `path`. The lines that
    mention `spare` declare a second variable, and are left out unless the shape uses it. With a
    `call`, the loop only makes that call, and the callee runs `$trip` on `state`.
    """

    name: str
    path: str
    entry: str
    declarations: str = ""
    call: str = ""
    weight: int = 1


LOCALS = """var state: $H = $initial
    var spare: $H = $initial"""
PROPERTIES = """var state: $H
    var spare: $H
    init(_ n: Int) {
        state = $initial
        spare = $initial
    }"""
STEP = """func record(_ i: Int, of n: Int) -> Int {
    var total = 0
    $trip
    total &+= i
    return total
}"""

PLACES = [
    Place("local", "state", LOCALS + "\n$body", weight=5),
    Place(
        "inout parameter",
        "state",
        """var state: $H = $initial
        return fill$id(&state, n)""",
        """$inline
        func fill$id(_ state: inout $H, _ n: Int) -> Int {
            var spare: $H = $initial
            $body
        }""",
        weight=2,
    ),
    Place(
        "class property",
        "model.state",
        "return process$id(Model$id(n), n)",
        "final class Model$id {\n"
        + PROPERTIES
        + """
        }

        $inline
        func process$id(_ model: Model$id, _ n: Int) -> Int {
            $body
        }""",
        weight=2,
    ),
    Place(
        "property of self, in a class",
        "self.state",
        "return Engine$id(n).run(n)",
        "class Engine$id {\n" + PROPERTIES + "\n$inline\nfunc run(_ n: Int) -> Int {\n$body\n}\n}",
    ),
    Place(
        "property of self, in a struct",
        "self.state",
        """var builder = Builder$id(n)
        return builder.build(n)""",
        "struct Builder$id {\n"
        + PROPERTIES
        + "\n$inline\nmutating func build(_ n: Int) -> Int {\n$body\n}\n}",
    ),
    Place(
        "global",
        "state$id",
        """state$id = $initial
        spare$id = $initial
        $body""",
        """var state$id: $H = $blank
        var spare$id: $H = $blank""",
    ),
    Place(
        "static property",
        "Registry$id.state",
        """Registry$id.state = $initial
        Registry$id.spare = $initial
        $body""",
        """enum Registry$id {
            static var state: $H = $blank
            static var spare: $H = $blank
        }""",
    ),
    Place(
        "captured variable",
        "state",
        LOCALS
        + """
        let job = { () -> Int in
            $body
        }
        return perform$id(job)""",
        """$inline
        func perform$id(_ job: @escaping () -> Int) -> Int {
            return job()
        }""",
    ),
    Place(
        "generic code",
        "owner.state",
        """var owner = Account$id(n)
        return drive$id(&owner, n)""",
        """protocol Owner$id {
            var state: $H { get set }
            var spare: $H { get set }
        }

        struct Account$id: Owner$id {
        """
        + PROPERTIES
        + """
        }

        $inline
        func drive$id<Owner: Owner$id>(_ owner: inout Owner, _ n: Int) -> Int {
            $body
        }""",
    ),
    Place(
        "behind a class's method",
        "recorder.state",
        "let recorder = Recorder$id(n)\n$body",
        "final class Recorder$id {\n" + PROPERTIES + "\n$inline\n" + STEP + "\n}",
        call="total &+= recorder.record(i, of: n)",
        weight=2,
    ),
    Place(
        "behind a struct's method",
        "recorder.state",
        "var recorder = Recorder$id(n)\n$body",
        "struct Recorder$id {\n" + PROPERTIES + "\n$inline\nmutating " + STEP + "\n}",
        call="total &+= recorder.record(i, of: n)",
    ),
    Place(
        "behind a nested function",
        "state",
        LOCALS + "\n$inline\n" + STEP + "\n$body",
        call="total &+= record(i, of: n)",
    ),
]


@dataclass(frozen=True)
class Loop:
    """Runs `$trip` about `n` times, each with another `i` below `max(n, 1)`."""

    name: str
    code: str
    before: str = ""
    is_closure: bool = False
    weight: int = 1


LOOPS = [
    Loop("for-in range", "for i in 0..<n {\n$trip\n}", weight=4),
    Loop("for-in array", "for i in inputs {\n$trip\n}", "let inputs = Array(0..<n)", weight=2),
    Loop("for-in stride", "for i in stride(from: 0, to: n, by: 2) {\n$trip\n}"),
    Loop("for-in where", "for i in 0..<n where i % 3 != 2 {\n$trip\n}"),
    Loop(
        "for-in enumerated",
        "for (i, input) in inputs.enumerated() {\ntotal &+= input\n$trip\n}",
        "let inputs = Array(repeating: 3, count: n)",
    ),
    Loop("while", "while i < n {\n$trip\ni += 1\n}", "var i = 0", weight=2),
    Loop(
        "while let",
        "while let i = pending.popLast() {\n$trip\n}",
        "var pending = Array((0..<n).reversed())",
    ),
    Loop("repeat", "repeat {\n$trip\ni += 1\n} while i < n", "var i = 0"),
    Loop("forEach", "(0..<n).forEach { i in\n$trip\n}", is_closure=True, weight=2),
    Loop(
        "nested",
        """for row in 0..<(n / 4) {
            for column in 0..<4 {
                let i = row * 4 + column
                $trip
            }
        }""",
        weight=2,
    ),
]
