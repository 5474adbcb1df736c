class Animal {
  let name: String
  required init(name: String) { self.name = name }
  convenience init() { self.init(name: "stray") }
  class var kind: String { "animal" }
  func speak() throws -> String { "..." }
  func twin() -> Self { Self(name: name + "2") }
  deinit { print("bye", name) }
}
struct Hoarse: Error {}
class Dog: Animal {
  override class var kind: String { "dog" }
  override func speak() throws -> String { try "woof" + super.speak() }
}
final class Puppy: Dog {
  override func speak() throws -> String { throw Hoarse() }
}
func run() {
  let animals = [Animal(), Dog(name: "rex"), Puppy(name: "bit")]
  for animal in animals {
    print(type(of: animal).kind, (try? animal.speak()) ?? "silent", animal.twin().name)
    if let dog = animal as? Dog { print(dog.name, dog is Puppy) }
  }
}
run()
