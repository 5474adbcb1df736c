struct Handle: ~Copyable {
  let name: String
  borrowing func peek() -> Int { name.count }
  consuming func close() { print("closing", name) }
  deinit { print("deinit", name) }
}
func use(_ handle: borrowing Handle) -> Int { handle.peek() }
func keep(_ text: consuming String) -> [String] { [text] }
func run(_ early: Bool) {
  var handle = Handle(name: "first")
  print(use(handle))
  handle = Handle(name: "second")
  if early { handle.close() }
  print(keep("end"))
}
run(true)
run(false)
