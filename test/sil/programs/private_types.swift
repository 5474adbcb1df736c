private final class Logger {
  private(set) var lines: [String] = []
  static let shared = Logger()
  private init() {}
  func log(_ text: String) {
    lines.append(text)
    print(text)
  }
}
fileprivate class Shape: CustomStringConvertible {
  private let id: Int
  private static var count = 0
  init() {
    Shape.count += 1
    id = Shape.count
  }
  deinit { Logger.shared.log("free \(id)") }
  fileprivate func area() -> Double { 0 }
  private func label() -> String { "shape \(id)" }
  var description: String { "\(label()) \(area())" }
}
private class Circle: Shape {
  var radius: Double { didSet { print("radius \(oldValue) -> \(radius)") } }
  init(radius: Double) {
    self.radius = radius
    super.init()
  }
  deinit { print("circle") }
  override func area() -> Double { 3 * radius * radius }
}
private protocol Named { var name: String { get } }
private struct Tag: Named, Equatable { let name: String }
private func run() {
  let c = Circle(radius: 1)
  let shapes: [Shape] = [Shape(), c]
  c.radius = 2
  for s in shapes { print(s) }
  let named: [Named] = [Tag(name: "x")]
  print(named.map(\.name), Tag(name: "a") == Tag(name: "a"))
}
run()
print(Logger.shared.lines.count)
