protocol Shape: CustomStringConvertible {
  var area: Double { get }
  mutating func scale(by factor: Double)
}
extension Shape { var description: String { "\(type(of: self)) of \(area)" } }
struct Square: Shape {
  var side: Double
  var area: Double { side * side }
  mutating func scale(by factor: Double) { side *= factor }
}
final class Disc: Shape {
  var radius = 1.0
  var area: Double { 3 * radius * radius }
  func scale(by factor: Double) { radius *= factor }
}
func total(_ shapes: [any Shape]) -> Double { shapes.reduce(0) { $0 + $1.area } }
var shapes: [any Shape] = [Square(side: 2), Disc()]
for index in shapes.indices { shapes[index].scale(by: 2) }
print(shapes, total(shapes))
