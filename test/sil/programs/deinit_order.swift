final class Tracer {
  let name: String
  init(_ name: String) { self.name = name; print("init", name) }
  deinit { print("deinit", name) }
}
func pass(_ tracer: Tracer) -> Tracer { let same = tracer; return same }
func scopes(_ early: Bool) {
  let outer = Tracer("outer")
  var current = Tracer("first")
  do {
    let inner = pass(Tracer("inner"))
    current = inner
    print("inside", inner.name)
  }
  if early { print("early"); return }
  current = outer
  _ = Tracer("temporary")
  print("late", current.name)
}
scopes(true)
scopes(false)
