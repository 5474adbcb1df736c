protocol Greeter: AnyObject { func greet() -> String }
class Base { let tag = "base" }
final class Polite: Base, Greeter { func greet() -> String { "hello from " + tag } }
func classify(_ value: Any) -> String {
  switch value {
  case let number as Int where number > 5: return "big"
  case is Int: return "small"
  case let text as String: return text
  case let greeter as Greeter: return greeter.greet()
  case let base as Base: return base.tag
  case let list as [Any]: return list.map(classify).joined(separator: ",")
  default: return "other"
  }
}
print(classify([9, 1, "text", Polite(), Base(), 2.5] as [Any]), (Polite() as Base as! Polite).greet())
