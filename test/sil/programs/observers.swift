protocol Observer: AnyObject { func notify(_ event: String) }
protocol Entity {
  associatedtype ID: Hashable
  var id: ID { get }
  static var kind: String { get }
  init(id: ID)
}
extension Entity {
  static var kind: String { "\(Self.self)" }
  func describe() -> String { "\(Self.kind)#\(id)" }
}
struct User: Entity { let id: Int }
final class Repo<E: Entity> {
  private(set) var all: [E.ID: E] = [:]
  @discardableResult func add(_ id: E.ID) -> Self {
    all[id] = E(id: id)
    return self
  }
}
class Bus {
  private struct Weak { weak var value: (any Observer)? }
  private var observers: [Weak] = []
  var onEmpty: (() -> Void)?
  func add(_ o: some Observer) { observers.append(Weak(value: o)) }
  func post(_ e: String) {
    observers.removeAll { $0.value == nil }
    observers.isEmpty ? onEmpty?() : observers.forEach { $0.value?.notify(e) }
  }
}
class Base: Observer {
  let name: String
  unowned let bus: Bus
  lazy var greeting: () -> String = { [unowned self] in "hi \(name)" }
  required init(name: String, bus: Bus) {
    self.name = name
    self.bus = bus
    bus.add(self)
  }
  convenience init?(bus: Bus, id: Int) {
    guard id > 0 else { return nil }
    self.init(name: "n\(id)", bus: bus)
  }
  class func make(_ bus: Bus) -> Self { Self(name: "made", bus: bus) }
  class var kind: String { "base" }
  func notify(_ event: String) { print(name, event, type(of: self).kind) }
  func notify(_ code: Int) { print(name, code) }
  deinit { print("bye", name) }
}
final class Derived: Base {
  override class var kind: String { "derived" }
  override func notify(_ code: Int) { print("derived", code) }
}
class Box<T> {
  var value: T
  init(_ v: T) { value = v }
  func show() -> String { "\(value)" }
  func map<U>(_ f: (T) throws -> U) rethrows -> Box<U> { Box<U>(try f(value)) }
}
class IntBox: Box<Int> { override func show() -> String { "int " + super.show() } }
func demo() {
  let bus = Bus()
  bus.onEmpty = { print("nobody") }
  var a: Base? = Derived.make(bus)
  do {
    let b = Base(bus: bus, id: 2)
    bus.post("one")
    print(b?.greeting() ?? "")
  }
  a?.notify(3)
  bus.post("two")
  a = nil
  bus.post("three")
  print(Base(bus: bus, id: 0) == nil)
  print(Repo<User>().add(1).add(2).all.values.map { $0.describe() }.sorted())
  let es: [any Entity] = [User(id: 4)]
  for e in es { print(e.describe()) }
  let box: Box<Int> = IntBox(2)
  print(box.show(), box.map { [$0] }.show())
  func fib(_ n: Int, _ memo: inout [Int: Int]) -> Int {
    if n < 2 { return n }
    if let m = memo[n] { return m }
    let r = fib(n - 1, &memo) + fib(n - 2, &memo)
    memo[n] = r
    return r
  }
  var memo: [Int: Int] = [:]
  print(fib(40, &memo))
}
demo()
protocol View {
  associatedtype Body: View
  var body: Body { get }
  func render() -> String
}
extension View { func render() -> String { body.render() } }
extension Never: View { var body: Never { fatalError() } }
struct Text: View {
  let s: String
  var body: Never { fatalError() }
  func render() -> String { s }
}
print(Text(s: "t").render())
