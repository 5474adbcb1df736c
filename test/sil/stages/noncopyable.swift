// One program a function. Those named `bad…` are wrong, and swiftc says where.
struct Token: ~Copyable {
  var id = 0
  deinit {}
  consuming func spend() {}
  borrowing func peek() -> Int { id }
  mutating func bump() { id += 1 }
}
struct Pair: ~Copyable {
  var left = Token()
  var right = Token()
  var count = 0
  var name = ""
}
struct Nest: ~Copyable {
  var pair = Pair()
  var extra = Token()
}
struct Sealed: ~Copyable {
  var token = Token()
  deinit {}
}
struct Wrapper<T>: ~Copyable {
  var value: T
  var token = Token()
}
enum Slot: ~Copyable {
  case empty
  case full(Token)
}
final class Holder {
  var token = Token()
  let fixed = Token()
}
nonisolated(unsafe) var shared = Token()
func eat(_ token: consuming Token) {}
func look(_ token: borrowing Token) {}
func change(_ token: inout Token) {}
func eatPair(_ pair: consuming Pair) {}
func lookPair(_ pair: borrowing Pair) {}
func eatBoth(_ first: consuming Token, _ second: consuming Token) {}
func lookAndEat(_ first: borrowing Token, _ second: consuming Token) {}
func eatAny<T: ~Copyable>(_ value: consuming T) {}
func lookAny<T: ~Copyable>(_ value: borrowing T) {}
func now(_ body: () -> Void) {}
func later(_ body: @escaping () -> Void) {}
func mayFail() throws {}
func make() -> Token { Token() }
func maybe() -> Token? { Token() }
func run<R>(_ body: () throws -> R) rethrows -> R { try body() }
func send(_ token: consuming Token) async {}
func eatOrFail(_ token: consuming Token) throws {}
func swapIn(_ first: inout Token, _ second: consuming Token) {}
protocol Resource: ~Copyable {
  consuming func close()
  borrowing func read() -> Int
}
struct File: ~Copyable, Resource {
  let fd: Int
  consuming func close() {}
  borrowing func read() -> Int { fd }
  var double: Int { fd * 2 }
  subscript(i: Int) -> Int { i }
}
enum List: ~Copyable {
  case end
  case item(Token, Token)
}

func goodOnce() {
  let token = Token()
  look(token)
  eat(token)
}
func goodEitherBranch(_ flag: Bool) {
  let token = Token()
  if flag { eat(token) } else { token.spend() }
}
func goodOneBranch(_ flag: Bool, _ token: consuming Token) {
  if flag { eat(token) }
}
func goodReassigned() {
  var token = Token()
  eat(token)
  token = Token()
  token.bump()
  eat(token)
}
func goodRefilledInLoop() {
  var token = Token()
  for _ in 0..<3 {
    eat(token)
    token = Token()
  }
}
func goodFreshInLoop() {
  for _ in 0..<3 {
    let token = Token()
    eat(token)
  }
}
func goodInoutRefilled(_ token: inout Token) {
  eat(token)
  token = Token()
}
func goodBorrowed(_ token: borrowing Token) -> Int {
  look(token)
  return token.peek() + token.id
}
func goodFields(_ pair: consuming Pair) {
  eat(pair.left)
  look(pair.right)
  eat(pair.right)
}
func goodLetFields() {
  let pair = Pair()
  eat(pair.left)
  eat(pair.right)
}
func goodNestedFields(_ nest: consuming Nest) {
  eat(nest.pair.left)
  eat(nest.extra)
  eat(nest.pair.right)
}
func goodCopyableField(_ pair: borrowing Pair) -> String {
  let name = pair.name
  return name + pair.name
}
func goodCopyableFieldOfVariable(_ pair: consuming Pair) -> String {
  let name = pair.name
  eatPair(pair)
  return name
}
func goodEscapingAssigned() {
  var token = Token()
  later { token = Token() }
  token = Token()
  look(token)
}
func goodCapturedThenConsumed() {
  var token = Token()
  let bump = { token.bump() }
  bump()
  eat(token)
}
func goodNonEscapingBorrow() {
  let token = Token()
  now { look(token) }
  eat(token)
}
func goodGeneric<T: ~Copyable>(_ value: consuming T) {
  lookAny(value)
  eatAny(value)
}
func goodGenericField<T>(_ wrapper: consuming Wrapper<T>) -> T {
  let value = wrapper.value
  eat(wrapper.token)
  return value
}
func goodSwitch(_ slot: consuming Slot) {
  switch consume slot {
  case .empty: break
  case .full(let token): eat(token)
  }
}
func goodBorrowingSwitch(_ slot: borrowing Slot) {
  switch slot {
  case .empty: break
  case .full(let token): look(token)
  }
}
func goodClassField(_ holder: Holder) {
  look(holder.token)
  look(holder.fixed)
  holder.token = Token()
  change(&shared)
}
func goodEarlyReturn(_ flag: Bool) -> Token {
  let token = Token()
  if flag { return token }
  look(token)
  return token
}
func goodLateInitialization(_ flag: Bool) {
  let token: Token
  if flag { token = Token() } else { token = Token(id: 1) }
  eat(token)
}
func goodSwap(_ first: inout Token, _ second: inout Token) {
  let saved = first
  first = second
  second = saved
}
func goodOptional(_ token: consuming Token?) {
  if let inner = token { eat(inner) }
}
func goodNoImplicitCopy(_ text: borrowing String) -> String {
  copy text
}
func goodGuard(_ flag: Bool) {
  let token = make()
  guard flag else {
    eat(token)
    return
  }
  token.spend()
}
func goodBreak() {
  let token = make()
  while true {
    if token.peek() > 0 {
      eat(token)
      break
    }
  }
}
func goodDefer() {
  let token = make()
  defer { look(token) }
  look(token)
}
func goodTry() throws {
  let token = make()
  try mayFail()
  try eatOrFail(token)
}
func goodAsync() async {
  let token = make()
  look(token)
  await send(token)
}
func goodTernary(_ flag: Bool) -> Token {
  let a = make()
  let b = make()
  return flag ? a : b
}
func goodBuild() -> Pair {
  let a = make()
  let b = make()
  return Pair(left: a, right: b)
}
func goodProtocol<R: Resource & ~Copyable>(_ r: consuming R) -> Int {
  let n = r.read()
  r.close()
  return n
}
func goodComputed() -> Int {
  let file = File(fd: 1)
  let n = file.double + file[1]
  file.close()
  return n
}
func goodFatal(_ token: inout Token) {
  eat(token)
  fatalError()
}
func goodTake(_ slot: inout Token?) -> Token? {
  slot.take()
}
func goodTwoPayloads(_ list: consuming List) {
  switch consume list {
  case .end: break
  case .item(let a, let b): eatBoth(a, b)
  }
}
func goodPrint() {
  let file = File(fd: 1)
  print("\(file.fd) \(file.read())")
  file.close()
}
func goodFieldAssign() {
  var pair = Pair()
  pair.left = make()
  change(&pair.right)
  pair.count += 1
  eatPair(pair)
}
func goodRun() -> Int {
  let token = make()
  let n = run { token.peek() }
  eat(token)
  return n
}
func goodGuardLet() {
  guard let token = maybe() else { return }
  eat(token)
}
func goodOptionalChain(_ token: inout Token?) {
  token?.bump()
}
func goodEscapingLet() {
  let token = make()
  later { look(token) }
  look(token)
}
func goodSelfAssign(_ pair: inout Pair) {
  let old = pair
  pair = Pair()
  eatPair(old)
}
func goodConsumingString(_ text: consuming String) -> String {
  text += "a"
  return text
}
func goodBorrowingInClosure(_ text: borrowing String) -> Int {
  run { text.count }
}
func goodFunctionArgument<T>(_ value: T) {
  let wrapper = Wrapper(value: { value })
  eatAny(wrapper)
}
extension Wrapper {
  func goodTwoGenericLevels<U>(_ other: U) {
    let wrapper = Wrapper<U>(value: other)
    eatAny(wrapper)
  }
}

func badTwice() {
  let token = Token()
  eat(token)
  eat(token)
}
func badUseAfter() {
  let token = Token()
  token.spend()
  look(token)
}
func badVariableTwice() {
  var token = Token()
  token.bump()
  eat(token)
  eat(token)
}
func badMutateAfter(_ token: consuming Token) {
  eat(token)
  token.bump()
}
func badOneBranch(_ flag: Bool) {
  let token = Token()
  if flag {
    eat(token)
  }
  look(token)
}
func badLoop() {
  let token = Token()
  for _ in 0..<3 {
    eat(token)
  }
}
func badVariableLoop(_ token: consuming Token) {
  for _ in 0..<3 {
    eat(token)
  }
}
func badBorrowed(_ token: borrowing Token) {
  eat(token)
}
func badBorrowedField(_ pair: borrowing Pair) {
  eat(pair.left)
}
func badSameCall() {
  let token = Token()
  eatBoth(token, token)
}
func badWhileBorrowed() {
  let token = Token()
  lookAndEat(token, token)
}
func badInout(_ token: inout Token) {
  eat(token)
}
func badInoutOneBranch(_ flag: Bool, _ token: inout Token) {
  eat(token)
  if flag { token = Token() }
}
func badInoutThrows(_ token: inout Token) throws {
  eat(token)
  try mayFail()
  token = Token()
}
func badInoutField(_ pair: inout Pair) {
  eat(pair.left)
  pair.right = Token()
}
func badFieldTwice(_ pair: consuming Pair) {
  eat(pair.left)
  eat(pair.left)
}
func badWholeAfterField(_ pair: consuming Pair) {
  eat(pair.right)
  lookPair(pair)
}
func badFieldAfterWhole() {
  let pair = Pair()
  eatPair(pair)
  look(pair.left)
}
func badLetFieldTwice() {
  let pair = Pair()
  eat(pair.left)
  eat(pair.left)
}
func badNestedField(_ nest: consuming Nest) {
  eat(nest.pair.left)
  eatPair(nest.pair)
}
func badTrivialFieldAfter(_ pair: consuming Pair) -> Int {
  eatPair(pair)
  return pair.count
}
func badPartOfSealed(_ sealed: consuming Sealed) {
  eat(sealed.token)
}
func badEscapingBox() {
  var token = Token()
  later { token.bump() }
  eat(token)
}
func badConsumedInEscapingClosure() {
  let token = Token()
  later {
    eat(token)
  }
}
func badConsumedInNonEscapingClosure() {
  let token = Token()
  now {
    eat(token)
  }
}
func badCapturedAfterConsume() {
  var token = Token()
  eat(token)
  now { token.bump() }
}
func badClassField(_ holder: Holder) {
  eat(holder.token)
}
func badGlobal() {
  eat(shared)
}
func badGeneric<T: ~Copyable>(_ value: consuming T) {
  eatAny(value)
  lookAny(value)
}
func badGenericBorrowed<T: ~Copyable>(_ value: borrowing T) {
  eatAny(value)
}
func badRebinding() {
  let token = Token()
  let other = token
  look(token)
  look(other)
}
func badAfterSwitch(_ slot: consuming Slot) {
  switch consume slot {
  case .empty: break
  case .full(let token): eat(token)
  }
  eatAny(slot)
}
func badNoImplicitCopy(_ text: borrowing String) -> String {
  return text
}
func badFieldRefilled(_ pair: inout Pair) {
  eat(pair.left)
  pair.left = Token()
  lookPair(pair)
}
func badAfterLocalFunction() {
  let token = make()
  func inner() { look(token) }
  inner()
  eat(token)
}
func badCatch() {
  let token = make()
  do {
    try eatOrFail(token)
  } catch {
    look(token)
  }
}
func badDefer() {
  let token = make()
  defer { look(token) }
  eat(token)
}
func badAsync() async {
  let token = make()
  await send(token)
  await send(token)
}
func badBuild() -> Pair {
  let a = make()
  return Pair(left: a, right: a)
}
func badReturnAfter() -> Token {
  let token = make()
  eat(token)
  return token
}
func badReturnBorrowed(_ token: borrowing Token) -> Token {
  return token
}
func badProtocol<R: Resource & ~Copyable>(_ r: consuming R) -> Int {
  r.close()
  return r.read()
}
func badComputed() -> Int {
  let file = File(fd: 1)
  file.close()
  return file.double
}
func badStoredAfter() {
  let file = File(fd: 1)
  file.close()
  print(file.fd)
}
func badConsumeOperator() {
  let token = make()
  _ = consume token
  look(token)
}
func badUnderscore() {
  let token = make()
  let _ = token
  look(token)
}
func badThree() {
  let token = make()
  eat(token)
  look(token)
  eat(token)
}
func badStoreInClass(_ holder: Holder) {
  let token = make()
  holder.token = token
  look(token)
}
func badWrapped() {
  let token = make()
  let slot = Slot.full(token)
  eat(token)
  eatAny(slot)
}
func badOptionalTwice(_ token: consuming Token?) {
  if let inner = token { eat(inner) }
  eatAny(token)
}
func badPayloadTwice(_ slot: consuming Slot) {
  switch consume slot {
  case .empty: break
  case .full(let token):
    eat(token)
    eat(token)
  }
}
func badBorrowedPayload(_ slot: borrowing Slot) {
  switch slot {
  case .empty: break
  case .full(let token): eat(token)
  }
}
func badLocalFunction() {
  let token = make()
  func inner() { look(token) }
  eat(token)
  inner()
}
func badLetClassField(_ holder: Holder) {
  eat(holder.fixed)
}
func badEscapingLet() {
  let token = make()
  later { look(token) }
  eat(token)
}
func badWhile(_ n: Int) {
  var token = make()
  var i = 0
  while i < n {
    eat(token)
    i += 1
    if i == 2 { token = make() }
  }
}
func badVarInClosure() {
  var token = make()
  token.bump()
  now {
    eat(token)
  }
}
func badBothBranches(_ flag: Bool) {
  let token = make()
  if flag {
    eat(token)
  } else {
    token.spend()
  }
  look(token)
}
func badAssignFieldAfter() {
  var pair = Pair()
  eatPair(pair)
  pair.count = 1
}
func badEscapeBorrowed(_ token: borrowing Token) {
  later { look(token) }
}
func badExistential(_ resource: consuming any Resource & ~Copyable) {
  resource.close()
  _ = resource.read()
}
func goodGenericCopied<T>(_ value: consuming T) -> (T, T) {
  (copy value, value)
}
func goodGenericLooked<T: Collection>(_ value: borrowing T) -> Int {
  value.count
}
func goodBehindPointer(_ pointer: UnsafeMutablePointer<Token>) {
  look(pointer.pointee)
  eat(pointer.move())
}
func badGenericReturned<T>(_ value: borrowing T) -> T {
  value
}
func badGenericTwice<T>(_ value: consuming T) -> (T, T) {
  let first = value
  return (first, value)
}
func badBehindPointer(_ pointer: UnsafeMutablePointer<Token>) {
  eat(pointer.pointee)
}
