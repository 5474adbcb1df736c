// A comment `FINDS: rule` marks each line that has a finding under `--rules all`.

public final class Item { public var key = 0 }

public final class Counter {
  public var total = 0
  @inline(never) func add(_ value: Int) { total &+= value }
}

public protocol Shape { var area: Double { get } }

public struct Box: Shape {
  public var x, y, width, height: Double
  public var area: Double { width * height }
}

public func reverse(_ items: inout [Item]) {
  for i in 0..<items.count / 2 {
    items.swapAt(i, items.count - 1 - i)  // FINDS: retain-in-loop
  }
}

public func count(_ n: Int, _ counter: Counter) {
  for i in 0..<n {
    counter.add(i)  // FINDS: exclusivity-check-in-loop
  }
}

public func closures(_ n: Int, _ keep: (@escaping () -> Int) -> Void) {
  for i in 0..<n {
    keep { i &+ n }  // FINDS: allocation-in-loop
  }
}

public func existentials(_ n: Int, _ draw: (any Shape) -> Void) {
  for i in 0..<n {
    draw(Box(x: 0, y: 0, width: Double(i), height: 1))  // FINDS: allocation-in-loop
  }
}

public func plain(_ numbers: inout [Int]) {
  for i in 0..<numbers.count / 2 { numbers.swapAt(i, numbers.count - 1 - i) }
}
