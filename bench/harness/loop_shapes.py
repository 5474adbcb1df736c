"""The ways in which a Swift loop comes to copy a buffer on each trip, and their near misses.

`SLOW` and `FINE` state intent, and serve only to balance the mix: a case gets its label by running.

Beside the holes of `loop_parts`, `$x` is the container, of type `$T`, and `$y` a second one.
`$mutate{c}`, `$size{c}`, `$peek{c}`, `$view{c}` and `$joined{c}` apply the container's operations
to `c`. `$empty` and `$small` are new containers of no and of eight elements. `$kind` is `struct` or
`final class`, and `$mutating` is what a method of it needs.
"""

from dataclasses import dataclass

from harness.loop_parts import (
    ARRAY_ELEMENT,
    BARE,
    DICTIONARY_VALUE,
    GROWS,
    KEEPS,
    OPTIONAL,
    Effect,
    Layer,
)


@dataclass(frozen=True)
class Shape:
    """One trip of a loop, or with `is_whole_loop` all of them.

    `layer` lies directly around the container, and `$h` names it. `effect` restricts the mutation.
    With `is_small`, the container keeps eight elements however large `n` is.
    """

    name: str
    trip: str
    before: str = ""
    after: str = ""
    declarations: str = ""
    layer: Layer = BARE
    effect: Effect | None = None
    is_small: bool = False
    is_whole_loop: bool = False
    weight: int = 1


def cell(members: str, path: str = "$l.items", declarations: str = "") -> Layer:
    """A struct or class with these members, whose initializer sets `storage` or else `items`."""
    stored = "storage" if "var storage" in members else "items"
    initializer = f"init(_ initial: $T) {{\n{stored} = initial\n}}"
    source = f"{declarations}\n\n$kind Cell$id {{\n{members}\n{initializer}\n}}"
    return Layer("cell", "Cell$id", "Cell$id($v)", path, declarations=source)


def in_place(name: str, layer: Layer, weight: int = 1) -> Shape:
    """The loop looks innocent, and the accessors decide."""
    return Shape(name, "$mutate{$x}", layer=layer, weight=weight)


def computed(head: str, write: str, path: str = "$l.items") -> Layer:
    members = f"private var storage: $T\nvar writes = 0\n{head} {{\nget {{\nstorage\n}}\n"
    return cell(f"{members}$inline\n{write}\n}}", path)


def observed(observer: str) -> Layer:
    return cell(f"var changes = 0\nvar items: $T {{\n{observer}\n}}")


def wrapped(write: str) -> Layer:
    wrapper = f"""@propertyWrapper
    struct Tracked$id<Value> {{
        private var storage: Value
        var writes = 0
        init(wrappedValue: Value) {{
            storage = wrappedValue
        }}
        var wrappedValue: Value {{
            get {{
                storage
            }}
            {write}
        }}
    }}"""
    return cell("@Tracked$id var items: $T", declarations=wrapper)


def phase(methods: str = "") -> Layer:
    source = f"""enum Phase$id {{
        case idle
        case collecting($T)
        var contents: $T {{
            guard case .collecting(let items) = self else {{
                return $empty
            }}
            return items
        }}{methods}
    }}"""
    return Layer("enum", "Phase$id", "Phase$id.collecting($v)", "$l.contents", declarations=source)


def phase_with_add(release: str) -> Layer:
    return phase(f"""
        $inline
        mutating func add(_ i: Int) {{
            switch self {{
            case .idle:
                self = .collecting($empty)
            case .collecting(var items):{release}
                $mutate{{items}}
                self = .collecting(items)
            }}
        }}""")


SET = "set {\nstorage = newValue\nwrites += 1\n}"
MODIFY = "_modify {\nyield &storage\nwrites += 1\n}"
SUBSCRIPT = "subscript(key: Int) -> $T"

UPDATED = """$inline
func updated$id(_ original: $T, _ i: Int) -> $T {
    var result = original
    $mutate{result}
    return result
}"""
UPDATE = """$inline
func update$id(_ target: inout $T, _ i: Int) {
    $mutate{target}
}"""
MEASURE = """@inline(never)
func measure$id(_ value: $T) -> Int {
    return $peek{value}
}"""
WITH = """$inline
func with$id<Value>(_ value: Value, _ change: (inout Value) -> Void) -> Value {
    var copy = value
    change(&copy)
    return copy
}"""
MODIFYING = """$inline
func modify$id<Value>(_ value: inout Value, _ change: (inout Value) -> Void) {
    change(&value)
}"""
JOURNAL = """final class Journal$id {
    var latest: $T = $empty
    var digest = 0
    $inline
    func note(_ value: $T) {
        %s
    }
}"""
COPY_OUT = """var working = $x
$mutate{working}
$x = working"""
HISTORY = "var history: [$T] = []"
READ_HISTORY = "total &+= history.last.map { $peek{$0} } ?? 0"

SLOW = [
    Shape("copy out and store back", COPY_OUT, weight=3),
    Shape(
        "copy out, and store back if valid",
        """var candidate = $x
        $mutate{candidate}
        if $peek{candidate} != -7 {
            $x = candidate
        }""",
    ),
    Shape(
        "copy out of a dictionary",
        """var bucket = $h["main"] ?? $empty
        $mutate{bucket}
        $h["main"] = bucket""",
        layer=DICTIONARY_VALUE,
        weight=2,
    ),
    Shape(
        "if var from a dictionary",
        """if var bucket = $h["main"] {
            $mutate{bucket}
            $h.updateValue(bucket, forKey: "main")
        } else {
            $h["main"] = $empty
        }""",
        layer=DICTIONARY_VALUE,
    ),
    Shape("copy out of an array", COPY_OUT, layer=ARRAY_ELEMENT),
    Shape(
        "if var from an Optional",
        """if var unwrapped = $h {
            $mutate{unwrapped}
            $h = unwrapped
        }""",
        layer=OPTIONAL,
    ),
    Shape(
        "enum payload",
        """if case .collecting(var items) = $h {
            $mutate{items}
            $h = .collecting(items)
        }""",
        layer=phase(),
        weight=2,
    ),
    Shape("enum payload in a method", "$h.add(i)", layer=phase_with_add(""), weight=2),
    in_place("get and set", computed("var items: $T", SET), weight=3),
    in_place("subscript with get and set", computed(SUBSCRIPT, SET, "$l[0]")),
    in_place("wrapper with get and set", wrapped(SET)),
    in_place(
        "didSet with oldValue",
        observed("didSet {\nchanges &+= $size{items} &- $size{oldValue}\n}"),
        weight=2,
    ),
    in_place("willSet", observed("willSet {\nchanges &+= $size{newValue}\n}"), weight=2),
    in_place("lazy var", cell("lazy var items: $T = $empty")),
    Shape(
        "live slice",
        """let window = $view{$x}
        $mutate{$x}
        total &+= window.first.map { _ in window.count } ?? 0
        withExtendedLifetime(window) {}""",
    ),
    Shape(
        "slice kept for the next trip",
        """$mutate{$x}
        total &+= recent.count
        recent = $view{$x}""",
        before="var recent = $view{$x}",
        after="total &+= Array(recent).count",
    ),
    Shape(
        "live snapshot",
        """let snapshot = $x
        $mutate{$x}
        total &+= $peek{snapshot}""",
        weight=2,
    ),
    Shape(
        "snapshot whose size is read later",
        """let snapshot = $x
        $mutate{$x}
        total &+= $size{$x} &- $size{snapshot}""",
    ),
    Shape(
        "snapshot for a rollback",
        """let backup = $x
        $mutate{$x}
        if $peek{$x} == -7 {
            $x = backup
        }""",
    ),
    Shape(
        "snapshot across an inout helper",
        """let snapshot = $x
        update$id(&$x, i)
        total &+= measure$id(snapshot)""",
        declarations=f"{UPDATE}\n\n{MEASURE}",
    ),
    Shape(
        "snapshot of the last trip",
        """$mutate{$x}
        total &+= $peek{previous}
        previous = $x""",
        before="var previous: $T = $empty",
        weight=2,
    ),
    Shape("snapshot in a second variable", "$y = $x\n$mutate{$x}", after="total &+= $peek{$y}"),
    Shape("history", "history.append($x)\n$mutate{$x}", HISTORY, READ_HISTORY, weight=2),
    Shape(
        "snapshot on every fourth trip",
        """if i % 4 == 0 {
            checkpoint = $x
        }
        $mutate{$x}""",
        before="var checkpoint: $T = $empty",
        after="total &+= $peek{checkpoint}",
    ),
    Shape(
        "callee keeps its argument",
        "$mutate{$x}\njournal.note($x)",
        before="let journal = Journal$id()",
        after="total &+= $peek{journal.latest}",
        declarations=JOURNAL % "latest = value",
    ),
    Shape(
        "closure captures a snapshot",
        """let snapshot = $x
        undo = {
            $peek{snapshot}
        }
        $mutate{$x}""",
        before="var undo: () -> Int = { 0 }",
        after="total &+= undo()",
    ),
    Shape(
        "large template copied",
        """var trial = $x
        $mutate{trial}
        total &+= $peek{trial}""",
        effect=KEEPS,
    ),
    Shape(
        "reduce",
        """$x = (0..<n).reduce($x) { partial, i in
            var next = partial
            $mutate{next}
            return next
        }""",
        is_whole_loop=True,
        weight=2,
    ),
    Shape(
        "reduce that joins",
        "$x = (0..<n).reduce($x) { partial, i in\n$joined{partial}\n}",
        effect=GROWS,
        is_whole_loop=True,
        weight=2,
    ),
    Shape("x = x + y", "$x = $joined{$x}", effect=GROWS, weight=3),
    Shape("helper copies its parameter", "$x = updated$id($x, i)", declarations=UPDATED, weight=3),
    Shape(
        "helper copies, two calls deep",
        "advance$id(&$x, i)",
        declarations=UPDATED
        + """

        $inline
        func advance$id(_ target: inout $T, _ i: Int) {
            target = updated$id(target, i)
        }""",
        weight=2,
    ),
    Shape(
        "generic helper copies",
        "$x = with$id($x) { value in\n$mutate{value}\n}",
        declarations=WITH,
    ),
    Shape(
        "closure copies its parameter",
        "$x = transform($x, i)",
        before="""let transform = { (original: $T, i: Int) -> $T in
            var result = original
            $mutate{result}
            return result
        }""",
    ),
]

FINE = [
    Shape("in place", "$mutate{$x}", weight=2),
    Shape("in place, then read", "$mutate{$x}\ntotal &+= measure$id($x)", declarations=MEASURE),
    Shape("inout helper", "update$id(&$x, i)", declarations=UPDATE),
    Shape(
        "generic inout helper",
        "modify$id(&$x) { value in\n$mutate{value}\n}",
        declarations=MODIFYING,
    ),
    Shape("default:", '$mutate{$h["main", default: $empty]}', layer=DICTIONARY_VALUE, weight=2),
    Shape(
        "removeValue, then store back",
        """var bucket = $h.removeValue(forKey: "main") ?? $empty
        $mutate{bucket}
        $h["main"] = bucket""",
        layer=DICTIONARY_VALUE,
        weight=2,
    ),
    Shape(
        "dictionary entry cleared first",
        """var bucket = $h["main"] ?? $empty
        $h["main"] = nil
        $mutate{bucket}
        $h["main"] = bucket""",
        layer=DICTIONARY_VALUE,
    ),
    Shape(
        "Optional cleared first",
        """if var unwrapped = $h {
            $h = nil
            $mutate{unwrapped}
            $h = unwrapped
        }""",
        layer=OPTIONAL,
    ),
    Shape("source emptied first", "var working = $x\n$x = $empty\n$mutate{working}\n$x = working"),
    Shape(
        "swapped out and back",
        """var working: $T = $empty
        swap(&working, &$x)
        $mutate{working}
        swap(&working, &$x)""",
    ),
    Shape(
        "enum set to another case first",
        """if case .collecting(var items) = $h {
            $h = .idle
            $mutate{items}
            $h = .collecting(items)
        }""",
        layer=phase(),
        weight=2,
    ),
    Shape("enum reset in a method", "$h.add(i)", layer=phase_with_add("\nself = .idle")),
    in_place("_modify", computed("var items: $T", MODIFY), weight=2),
    in_place("subscript with _modify", computed(SUBSCRIPT, MODIFY, "$l[0]")),
    in_place("wrapper with _modify", wrapped(MODIFY)),
    in_place("didSet without oldValue", observed("didSet {\nchanges &+= $size{items}\n}"), 2),
    Shape(
        "method beside get and set",
        "$h.add(i)\ntotal &+= $size{$x}",
        layer=cell(
            "private var storage: $T\nvar writes = 0\nvar items: $T {\nget {\nstorage\n}\n"
            + SET
            + "\n}\n$inline\n$mutating func add(_ i: Int) {\n$mutate{storage}\n}"
        ),
    ),
    Shape(
        "consume",
        "working = updated$id(consume working, i)",
        before="var working = $x",
        after="$x = working",
        declarations=UPDATED.replace("original: $T", "original: consuming $T").replace(
            "= original", "= consume original"
        ),
        weight=2,
    ),
    Shape(
        "reduce(into:)",
        "$x = (0..<n).reduce(into: $x) { partial, i in\n$mutate{partial}\n}",
        is_whole_loop=True,
        weight=2,
    ),
    Shape(
        "reduce to a number",
        """total = (0..<n).reduce(0) { sum, i in
            $mutate{$x}
            return sum &+ $peek{$x}
        }""",
        is_whole_loop=True,
    ),
    Shape(
        "snapshot dies first",
        """let snapshot = $x
        total &+= $peek{snapshot}
        $mutate{$x}""",
        weight=2,
    ),
    Shape(
        "snapshot after the mutation",
        """$mutate{$x}
        let snapshot = $x
        total &+= measure$id(snapshot)""",
        declarations=MEASURE,
    ),
    Shape("slice dies first", "total &+= $view{$x}.count\n$mutate{$x}"),
    Shape(
        "snapshot cleared first",
        """total &+= previous.map { $peek{$0} } ?? 0
        previous = nil
        $mutate{$x}
        previous = $x""",
        before="var previous: $T? = nil",
    ),
    Shape(
        "snapshot and mutation on different paths",
        """if i % 2 == 1 {
            let snapshot = $x
            total &+= measure$id(snapshot)
        } else {
            $mutate{$x}
        }""",
        declarations=MEASURE,
    ),
    Shape(
        "callee only reads its argument",
        "$mutate{$x}\njournal.note($x)",
        before="let journal = Journal$id()",
        after="total &+= journal.digest",
        declarations=JOURNAL % "digest &+= $peek{value}",
    ),
    Shape(
        "snapshot before the loop",
        "$mutate{$x}\ntotal &+= $peek{original}",
        before="let original = $x",
        weight=2,
    ),
    Shape("copy out around the loop", "$mutate{working}", "var working = $x", "$x = working"),
    Shape(
        "snapshot on the first trip",
        """if first == nil {
            first = $x
        }
        $mutate{$x}""",
        before="var first: $T? = nil",
        after="total &+= first.map { $peek{$0} } ?? 0",
    ),
    Shape(
        "snapshot on one trip",
        "if i == n / 2 {\nhistory.append($x)\n}\n$mutate{$x}",
        HISTORY,
        READ_HISTORY,
    ),
    Shape(
        "snapshot on the first three trips",
        "if history.count < 3 {\nhistory.append($x)\n}\n$mutate{$x}",
        HISTORY,
        READ_HISTORY,
    ),
    Shape(
        "new buffer on each trip",
        """var scratch: $T = $small
        $mutate{scratch}
        history.append(scratch)""",
        HISTORY,
        READ_HISTORY,
        effect=GROWS,
    ),
    Shape(
        "new buffer, copied by a helper",
        """let seed: $T = $small
        $x = updated$id(seed, i)
        total &+= $peek{seed}""",
        declarations=UPDATED,
        effect=GROWS,
    ),
    Shape(
        "batch handed over and restarted",
        """$mutate{$x}
        if i % 8 == 0 {
            history.append($x)
            $x = $empty
        }""",
        HISTORY,
        READ_HISTORY,
        effect=GROWS,
    ),
    Shape(
        "small template copied",
        """var trial = template
        $mutate{trial}
        total &+= $peek{trial}""",
        before="let template: $T = $small",
        effect=GROWS,
    ),
    Shape(
        "small buffer with a live snapshot",
        """let snapshot = $x
        $mutate{$x}
        total &+= $peek{snapshot}""",
        effect=KEEPS,
        is_small=True,
    ),
    Shape(
        "short prefix + suffix",
        """let label = prefix + String(i) + ".json"
        total &+= label.utf8.count
        $mutate{$x}""",
        before='let prefix = "cache/entries/run-\\(n)/"',
        weight=2,
    ),
    Shape(
        "another one is copied",
        """let snapshot = $y
        $mutate{$x}
        total &+= $peek{snapshot}""",
        weight=3,
    ),
    Shape("history of another one", "history.append($y)\n$mutate{$x}", HISTORY, READ_HISTORY),
    Shape("history without mutation", "history.append($x)\ntotal &+= i", HISTORY, READ_HISTORY),
    Shape(
        "another field of the copy is mutated",
        """var working = $h
        working.revision += i
        $h = working""",
        after="total &+= $h.revision",
        layer=cell("var items: $T\nvar revision = 0"),
    ),
]
