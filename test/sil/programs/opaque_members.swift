protocol View {
  associatedtype Body
  var body: Body { get }
}
struct A: View { var body: some CustomStringConvertible { 42 } }
final class Shop {
  func items() -> some Collection<String> { ["a", "b"] }
  var first: some Equatable { 1 }
}
extension Sequence where Element == Int {
  func doubled() -> some Sequence<Int> { lazy.map { $0 * 2 } }
}
protocol Sink { func put(_ x: some CustomStringConvertible) }
struct Out: Sink { func put(_ x: some CustomStringConvertible) { print(x) } }
func use(_ s: any Sink) { s.put(1) }
use(Out())
print(A().body, Array([1].doubled()), Shop().items().count)
