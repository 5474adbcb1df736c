// Whittle would improve each `repeat…` function, and swiftc would misread all but the first.
import Dispatch

protocol Mover { func go(left: Int) -> Int; func go(right: Int) -> Int }
struct Crab: Mover { func go(left: Int) -> Int { -1 }; func go(right: Int) -> Int { 1 } }
struct Mirror {}

func repeatPlain() -> String {
  var text = ""
  for index in 0..<2 { text = text + "\(index)" }
  return text
}
func repeatOverload(_ mover: some Mover) -> String {
  var text = ""
  for _ in 0..<2 { text = text + "\(mover.go(right: 0))" }
  return text
}
func repeatAwaitedOverload(_ walker: some Walker) async -> String {
  var text = ""
  for _ in 0..<2 { let step = await walker.go(right: 0); text = text + "\(step)" }
  return text
}
func repeatHiddenType() -> String {
  var text = ""
  for _ in 0..<2 { text = text + String(reflecting: Swift.Mirror.self) }
  return text
}
func repeatLocalType() -> String {
  struct Crab { var legs = 8 }
  var text = ""
  for _ in 0..<2 { text = text + "\(Crab().legs)" }
  return text
}
// swiftc lays this class's vtable out in another way when it reads SIL.
func repeatLibraryMethod(_ group: DispatchGroup) -> String {
  var text = ""
  for _ in 0..<2 { group.enter(); text = text + "g"; group.leave() }
  return text
}

protocol Walker { func go(left: Int) async -> Int; func go(right: Int) async -> Int }
struct Ant: Walker { func go(left: Int) async -> Int { -2 }; func go(right: Int) async -> Int { 2 } }

print(repeatPlain(), repeatOverload(Crab()), await repeatAwaitedOverload(Ant()))
print(repeatHiddenType(), repeatLocalType(), repeatLibraryMethod(DispatchGroup()))
