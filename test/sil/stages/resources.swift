// Noncopyable values whose deinits show when they end.
struct File: ~Copyable {
  var name: String
  init(_ name: String) { self.name = name }
  deinit { print("close", name) }
  consuming func finish() { print("finish", name) }
  mutating func rename(_ new: String) { name = new }
}
struct Files: ~Copyable {
  var input: File
  var output: File
  init() {
    input = File("input")
    output = File("output")
  }
}
func look(_ file: borrowing File) { print("look", file.name) }
func now(_ body: () -> Void) { body() }
func later(_ body: @escaping () -> Void) -> () -> Void { body }

func run(_ flag: Bool) {
  var file = File("first")
  let rename = { file.rename("renamed") }
  rename()
  if flag { file.finish() }
  file = File("second")
  let fixed = File("fixed")
  now { look(fixed) }
  let files = Files()
  files.input.finish()
  var kept = File("kept")
  let again = later { look(kept) }
  kept = File("replaced")
  again()
  print("end")
}
run(true)
run(false)
