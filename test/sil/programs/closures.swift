final class Resource {
  let id: Int
  init(_ id: Int) { self.id = id }
  deinit { print("release", id) }
}
func counter(_ resource: Resource) -> () -> Int {
  var count = 0
  return { count += resource.id; return count }
}
func compose<A, B, C>(_ f: @escaping (A) -> B, _ g: @escaping (B) -> C) -> (A) -> C { { g(f($0)) } }
func either(_ first: Bool, _ second: @autoclosure () -> Bool) -> Bool { first || second() }
func run() {
  var next: (() -> Int)? = counter(Resource(3))
  print(next!(), next!())
  next = nil
  let kept = Resource(5)
  let read = { [weak kept] in kept?.id ?? -1 }
  print(compose({ $0 + read() }, { "got \($0)" })(1), either(false, kept.id > 4))
}
run()
