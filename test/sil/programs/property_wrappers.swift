@propertyWrapper struct Clamped<Value: Comparable> {
  var value: Value
  let range: ClosedRange<Value>
  init(wrappedValue: Value, _ range: ClosedRange<Value>) { self.range = range; value = wrappedValue }
  var wrappedValue: Value {
    get { value }
    set { value = min(max(newValue, range.lowerBound), range.upperBound) }
  }
  var projectedValue: Bool { value == range.upperBound }
}
struct Player {
  @Clamped(0...10) var health = 5
  @Clamped("a"..."f") var grade = "c"
}
var player = Player()
player.health += 20
player.grade = "z"
print(player.health, player.grade, player.$health)
