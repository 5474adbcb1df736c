final class Part {
  let name: String
  init(_ name: String) { self.name = name }
  deinit { print("drop", name) }
}
struct Broken: Error {}
class Machine {
  let motor: Part
  let belt: Part
  init?(size: Int) {
    motor = Part("motor\(size)")
    if size < 0 { return nil }
    belt = Part("belt\(size)")
  }
}
final class Robot: Machine {
  let arm = Part("arm")
  init?(checked size: Int) throws {
    if size == 0 { throw Broken() }
    super.init(size: size)
  }
}
for size in [-1, 0, 1] { print((try? Robot(checked: size))?.belt.name ?? "none") }
