protocol Drawable { func draw() -> String }
struct Dot: Drawable { func draw() -> String { "." } }
struct Twice<Inner: Drawable>: Drawable {
  let inner: Inner
  func draw() -> String { inner.draw() + inner.draw() }
}
func dots() -> some Drawable { Twice(inner: Dot()) }
func doubled(_ inner: some Drawable) -> some Drawable { Twice(inner: inner) }
func evens(_ limit: Int) -> some Sequence<Int> { (0..<limit).lazy.filter { $0 % 2 == 0 } }
print(doubled(dots()).draw(), Array(evens(7)))
