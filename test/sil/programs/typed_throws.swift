struct Overdrawn: Error { let missing: Int }
struct Account {
  let owner: String
  var balance: Int
  mutating func withdraw(_ amount: Int) throws(Overdrawn) -> String {
    if amount > balance { throw Overdrawn(missing: amount - balance) }
    balance -= amount
    return "\(owner) has \(balance)"
  }
}
func twice<E: Error>(_ body: () throws(E) -> String) throws(E) -> [String] { [try body(), try body()] }
var account = Account(owner: "kim", balance: 25)
for _ in 0..<2 {
  do { print(try twice { () throws(Overdrawn) in try account.withdraw(10) }) } catch { print(error.missing) }
}
