// Names in backticks may hold the punctuation of SIL.
final class Node {
  var `the value` = 1
  deinit { print("gone") }
}
struct `A <pair` {
  var `is undef`: Node
  var `50% of it`: Node
  var a = 1
  var `a, scope 2` = 2
  var `a.b` = 3
  var `x (y` = 4
  var `5` = 5
  var `in $ // "` = 6
}
enum Kind { case `100`, `say "hi"`(Node), `a // b`, `a > b` }
class Suite {
  func `adds: one.`(`to $`: Int) -> Int { `to $` + 1 }
  func `adds: two!`() -> Int { 2 }
}
final class Other: Suite {
  override func `adds: one.`(`to $`: Int) -> Int { `to $` + 10 }
}

func same<T>(_ value: T) -> T { value }
func half(_ pair: consuming `A <pair`) -> Node { pair.`50% of it` }
func `the number`(_ kind: Kind) -> Int {
  switch kind {
  case .`100`: 100
  case .`say "hi"`(let node): node.`the value`
  case .`a // b`: 3
  case .`a > b`: 4
  }
}
func run() {
  let pair = `A <pair`(`is undef`: Node(), `50% of it`: Node())
  pair.`is undef`.`the value` = 7
  print(half(pair).`the value`, pair.`is undef`.`the value`)
  print(pair.a, pair.`a, scope 2`, pair.`a.b`, pair.`x (y`, pair.`5`, pair.`in $ // "`)
  print([Kind.`100`, .`say "hi"`(Node()), .`a // b`, .`a > b`].map(`the number`))
  for suite in [Suite(), Other()] { print(suite.`adds: one.`(`to $`: 2), suite.`adds: two!`()) }
  print(same((`a, b`: "x", c: [2])))
}
run()
