class LinkedList<T> {
  class ListNode {
    var value: T
    var next: ListNode? { didSet { print("linked") } }
    init(_ v: T) { value = v }
    func show() -> String { "\(value)" }
    func show(_ n: Int) -> String { "\(n)" }
    deinit { print("free", value) }
  }
  private class HTTPListList2Cursor_x {
    var at: ListNode?
    deinit { print("cursor") }
  }
  var head: ListNode?
  func push(_ v: T) {
    let n = ListNode(v)
    n.next = head
    head = n
    HTTPListList2Cursor_x().at = n
  }
}
private struct OuterThing {
  class InnerThing {
    var n = 1
    deinit { print("inner") }
  }
}
enum Space {
  actor Cell {
    var n = 0
    func bump() -> Int {
      n += 1
      return n
    }
  }
  class Plain: CustomStringConvertible {
    var name = "p"
    var description: String { name }
    required init() {}
    class func make() -> Self { Self() }
  }
}
private class Parent {
  let tag = Space.Plain()
  init(fail: Bool) throws { if fail { throw CancellationError() } }
  deinit { print("parent") }
}
private final class Child: Parent {
  let part = OuterThing.InnerThing()
  init() throws { try super.init(fail: true) }
}
func go() {
  let l = LinkedList<Int>()
  l.push(1)
  l.push(2)
  print(l.head!.show(), l.head!.show(3), type(of: l.head!), l.head!, Space.Plain.make())
  print(OuterThing.InnerThing().n, (try? Child()) == nil)
  let p = Space.Plain()
  p[keyPath: \.name] = "q"
  print([p].map(\.name), p[keyPath: \Space.Plain.name])
}
go()
print(await Space.Cell().bump())
