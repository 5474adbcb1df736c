// Names that are also words of SIL.
final class Node {
  var undef: Int
  var scope = "s"
  init(undef: Int) { self.undef = undef }
  deinit { print("gone", undef) }
}
class Base { func undef(undef: Int, loc: Int) -> (undef: Int, scope: Int) { (undef, loc) } }
struct Pair {
  var undef: Node
  var forwarding: Node
  var loc = 3
}
enum Kind { case undef(Node), loc, scope(Int), bb1, forwarding }
struct undef { var bb0 = 1 }
protocol P { func undef() -> Int }
extension Pair { func total() -> Int { undef.undef + forwarding.undef + loc } }
extension Int: P { func undef() -> Int { self + 1 } }

func same<T>(_ value: T) -> T { value }
func first(_ pair: consuming Pair) -> Node { pair.undef }
func describe(_ kind: Kind) -> String {
  switch kind {
  case .undef(let node): "node \(node.undef)"
  case .scope(let depth): "scope \(depth)"
  case .loc, .bb1, .forwarding: "plain"
  }
}
func ask(_ p: any P) -> Int { p.undef() }
func cast(_ a: Any) -> Int { (a as? undef)?.bb0 ?? 0 }
func run() {
  let pair = Pair(undef: Node(undef: 1), forwarding: Node(undef: 2))
  print(pair.total(), first(pair).undef, pair[keyPath: \Pair.undef.undef])
  print([Kind.undef(pair.undef), .loc, .scope(4), .bb1, .forwarding].map(describe))
  print(same((undef: 5, scope: 6)), same(undef()).bb0, Base().undef(undef: 7, loc: 8), ask(9))
  print(cast(undef()), cast(2))
}
run()
