import Foundation

struct Address: Codable, Hashable {
  var street: String
  var zip: Int?
}
struct Person: Codable {
  enum Role: String, Codable, CaseIterable { case admin, guest = "visitor" }
  let name: String
  var roles: [Role]
  var address: Address
}
let people = [
  Person(name: "Ada", roles: Person.Role.allCases, address: Address(street: "Mill Lane"))
]
let encoder = JSONEncoder()
encoder.outputFormatting = [.sortedKeys]
let data = try encoder.encode(people)
print(String(decoding: data, as: UTF8.self))
print(try JSONDecoder().decode([Person].self, from: data))
print(String(format: "%.2f %d", sqrt(2.0), 7))
print(" a, b ".trimmingCharacters(in: .whitespaces).components(separatedBy: ", "))
print(Date(timeIntervalSince1970: 0).addingTimeInterval(60).timeIntervalSince1970)
final class Counter: NSObject, @unchecked Sendable {
  private let lock = NSLock()
  private var n = 0
  func bump() {
    lock.lock()
    defer { lock.unlock() }
    n += 1
  }
  override var description: String { "Counter \(n)" }
}
enum AppError: LocalizedError {
  case bad(code: Int)
  var errorDescription: String? { "bad" }
}
let c = Counter()
let group = DispatchGroup()
for _ in 0..<4 { DispatchQueue.global().async(group: group) { c.bump() } }
group.wait()
print(c, AppError.bad(code: 1).localizedDescription, URL(fileURLWithPath: "/a/b.txt").pathExtension)
