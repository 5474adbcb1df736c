final class Vertex: Hashable {
  let name: String
  var edges: [(to: Vertex, cost: Int)] = []
  init(_ name: String) { self.name = name }
  static func == (left: Vertex, right: Vertex) -> Bool { left === right }
  func hash(into hasher: inout Hasher) { hasher.combine(name) }
}
func distances(from start: Vertex) -> [Vertex: Int] {
  var best = [start: 0]
  var queue = [start]
  while !queue.isEmpty {
    let vertex = queue.removeFirst()
    for edge in vertex.edges where best[vertex]! + edge.cost < best[edge.to] ?? .max {
      best[edge.to] = best[vertex]! + edge.cost
      queue.append(edge.to)
    }
  }
  return best
}
let (a, b, c) = (Vertex("a"), Vertex("b"), Vertex("c"))
a.edges = [(b, 5), (c, 1)]
c.edges = [(b, 2)]
print(distances(from: a).map { "\($0.key.name)=\($0.value)" }.sorted())
