final class Buffer {
  let start: UnsafeMutablePointer<String>
  let count: Int
  init(count: Int) {
    self.count = count
    start = .allocate(capacity: count)
    start.initialize(repeating: "-", count: count)
  }
  deinit { start.deinitialize(count: count); start.deallocate(); print("freed") }
}
func run() {
  let buffer = Buffer(count: 3)
  let cursor = buffer.start
  cursor[1] = "x"
  print(Array(UnsafeBufferPointer(start: cursor, count: 3)))
  let raw = Unmanaged.passRetained(buffer).toOpaque()
  print(Unmanaged<Buffer>.fromOpaque(raw).takeRetainedValue().count)
  var numbers: [UInt8] = [1, 2, 3]
  numbers.withUnsafeMutableBufferPointer { $0.reverse() }
  withExtendedLifetime(buffer) { print(numbers) }
}
run()
