indirect enum Expression {
  case number(Int)
  case variable(String)
  case sum(Expression, Expression)
  case product(Expression, Expression)
}
func simplify(_ expression: Expression) -> Expression {
  switch expression {
  case .sum(.number(0), let other), .sum(let other, .number(0)): return simplify(other)
  case .product(.number(1), let other): return simplify(other)
  case let .sum(left, right): return .sum(simplify(left), simplify(right))
  case let .product(left, right): return .product(simplify(left), simplify(right))
  default: return expression
  }
}
func show(_ expression: Expression) -> String {
  switch expression {
  case .number(let value): return String(value)
  case .variable(let name): return name
  case let .sum(left, right): return "(\(show(left)) + \(show(right)))"
  case let .product(left, right): return show(left) + " * " + show(right)
  }
}
print(show(simplify(.sum(.number(0), .product(.number(1), .sum(.variable("x"), .number(2)))))))
