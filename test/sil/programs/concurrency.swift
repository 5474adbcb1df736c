actor Tally {
  private var entries: [String] = []
  func add(_ entry: String) -> Int { entries.append(entry); return entries.count }
}
func square(_ value: Int) async -> Int { value * value }
func run() async {
  let tally = Tally()
  async let first = square(3)
  let task = Task { await tally.add("task") }
  print(await first, await task.value, await tally.add("main"))
}
await run()
