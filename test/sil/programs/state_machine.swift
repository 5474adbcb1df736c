final class Connection {
  let host: String
  init(_ host: String) { self.host = host }
  deinit { print("closed", host) }
}
enum State { case idle, open(Connection, sent: [String]), failed(String) }
enum Event { case connect(String), send(String), drop }
func step(_ state: State, _ event: Event) -> State {
  switch (state, event) {
  case (.idle, .connect(let host)): return .open(Connection(host), sent: [])
  case let (.open(connection, sent), .send(text)): return .open(connection, sent: sent + [text])
  case (.open(_, let sent), .drop) where sent.isEmpty: return .idle
  case (.open(let connection, _), _): return .failed(connection.host)
  default: return state
  }
}
var state = State.idle
for event in [Event.connect("a"), .drop, .connect("b"), .send("hi"), .drop, .send("late")] {
  state = step(state, event)
  if case .failed(let host) = state { print("failed", host) } else { print("ok") }
}
