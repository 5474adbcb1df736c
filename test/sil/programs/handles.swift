struct FD: ~Copyable {
  let n: Int
  init(_ n: Int) { self.n = n }
  deinit { print("close", n) }
  consuming func detach() -> Int {
    let v = n
    discard self
    return v
  }
}
enum Maybe: ~Copyable { case none, some(FD) }
struct Stack<T: ~Copyable>: ~Copyable {
  var p = UnsafeMutablePointer<T>.allocate(capacity: 4)
  var c = 0
  mutating func push(_ v: consuming T) {
    (p + c).initialize(to: v)
    c += 1
  }
  mutating func pop() -> T? {
    if c == 0 { return nil }
    c -= 1
    return (p + c).move()
  }
  deinit {
    p.deinitialize(count: c)
    p.deallocate()
  }
}
struct Two: ~Copyable {
  var a = FD(8)
  var b = FD(9)
}
struct Unit: ~Copyable { deinit { print("unit") } }
func pick(_ f: Bool) -> Maybe {
  var a = Maybe.none
  var b = Maybe.none
  if f {
    a = .some(FD(1))
    b = .some(FD(1))
  }
  _ = consume b
  return a
}
func run() {
  let a = FD(1)
  let b = FD(1)
  print(a.n, b.n, b.detach())
  var s = Stack<FD>()
  s.push(FD(2))
  s.push(FD(3))
  _ = s.pop()
  print("popped")
  var t = Two()
  t.a = FD(10)
  let x = t.a
  print(x.n)
  let u = Unit()
  let v = Unit()
  _ = consume u
  print("mid")
  _ = v
  switch pick(true) {
  case .none: print("none")
  case .some(let f): print(f.n)
  }
  var o: FD? = FD(4)
  o = nil
  o = FD(5)
  o = nil
}
run()
