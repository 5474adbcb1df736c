final class Node {
  let value: Int
  var next: Node?
  init(_ value: Int, _ next: Node?) { self.value = value; self.next = next }
  deinit { print("free", value) }
}
func reversed(_ list: Node?) -> Node? {
  var done: Node?
  var rest = list
  while let node = rest {
    rest = node.next
    node.next = done
    done = node
  }
  return done
}
func sum(_ list: Node?) -> Int {
  var total = 0
  var cursor = list
  while let node = cursor { total += node.value; cursor = node.next }
  return total
}
func run() {
  var list: Node?
  for value in 1...4 { list = Node(value, list) }
  list = reversed(list)
  print(sum(list), list!.value)
  list = list?.next
  print(sum(list))
}
run()
