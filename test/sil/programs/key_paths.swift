struct Address { var city: String }
struct User { var name: String; var address: Address; var scores: [Int]; var initial: Character? { name.first } }
final class Team { var lead = User(name: "lee", address: Address(city: "Oslo"), scores: [3, 4]) }
protocol Named { var name: String { get } }
extension User: Named {}
func update<Root, Value>(_ root: inout Root, _ path: WritableKeyPath<Root, Value>, to value: Value) {
  root[keyPath: path] = value
}
func name<T: Named>(of value: T) -> String { value[keyPath: \T.name] }
let team = Team()
update(&team.lead, \.address.city, to: "Rome")
update(&team.lead, \.scores[1], to: 9)
print(team[keyPath: \Team.lead.address.city], team.lead.scores, [team.lead].map(\.initial))
let named: any Named = team.lead
print(name(of: named))
