final class Tree<Key: Comparable> {
  let key: Key
  var left: Tree?
  var right: Tree?
  init(_ key: Key) { self.key = key }
  func insert(_ new: Key) {
    if new < key {
      if let left { left.insert(new) } else { left = Tree(new) }
    } else if new > key {
      if let right { right.insert(new) } else { right = Tree(new) }
    }
  }
  func walk(_ visit: (Key) -> Void) { left?.walk(visit); visit(key); right?.walk(visit) }
  var height: Int { 1 + max(left?.height ?? 0, right?.height ?? 0) }
}
let tree = Tree("m")
for key in ["c", "x", "a", "e", "z", "d"] { tree.insert(key) }
tree.walk { print($0, terminator: " ") }
print(tree.height)
