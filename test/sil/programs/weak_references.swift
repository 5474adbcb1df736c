class Person {
  let name: String
  weak var friend: Person?
  init(_ name: String) { self.name = name }
  deinit { print("gone", name) }
}
final class Card {
  unowned let owner: Person
  init(owner: Person) { self.owner = owner }
}
func describe(_ person: Person) -> String { person.friend?.name ?? "nobody" }
func run() {
  let ada = Person("ada")
  var bob: Person? = Person("bob")
  ada.friend = bob
  let card = Card(owner: ada)
  print(describe(ada), card.owner.name)
  bob = nil
  print(describe(ada))
  let held = Person("held")
  ada.friend = held
  print(describe(ada))
}
run()
