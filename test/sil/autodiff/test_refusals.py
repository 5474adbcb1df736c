"""What cannot be differentiated is an error at its source line."""

import pytest

# The line that must be named ends in `// here`.
REFUSALS = {
    "integer": (
        "a conversion to an integer",
        """func f(_ x: Double) -> Double {
          let whole = Int(x)  // here
          return Double(whole) + x
        }""",
    ),
    "bit_pattern": (
        "cannot differentiate",
        "func f(_ x: Double) -> Double { Double(bitPattern: x.bitPattern) }  // here",
    ),
    "c_function_in_a_callee": (
        "a call of 'tgamma",
        """func g(_ x: Double) -> [Double] { [tgamma(x)] }  // here
        func f(_ x: Double) -> Double { g(x)[0] }""",
    ),
    "string": (
        "cannot differentiate",
        "func f(_ x: Double) -> Double { Double(String(x))! }  // here",
    ),
    "global": (
        "a store to a global",
        """var last = 0.0
        func g(_ x: Double) { last = x }  // here
        func f(_ x: Double) -> Double { g(x); return last }""",
    ),
    "class_field": (
        "a store to a global, a class",
        """final class Cell { var value = 0.0 }
        func f(_ x: Double) -> Double {
          let cell = Cell()
          cell.value = x  // here
          return cell.value
        }""",
    ),
    "pointer": (
        "cannot differentiate",
        """func f(_ x: Double) -> Double {
          var y = 0.0
          withUnsafeMutablePointer(to: &y) { $0.pointee = x }  // here
          return y
        }""",
    ),
    "optional_pointer": (
        "a call of 'modf",
        """func f(_ x: Double) -> Double {
          var whole = 0.0
          _ = modf(x, &whole)  // here
          return whole
        }""",
    ),
    "function_whose_effects_are_unknown": (
        "a call of 'keep",
        """public var last = 0.0
        @inlinable public func f(_ x: Double) -> Double {
          func keep(_ value: Double) { last = value }
          keep(x)  // here
          return last
        }""",
    ),
    "zipped_stride": (
        "a call of 'zip",
        """func f(_ x: Double) -> Double {
          var sum = 0.0
          for (a, t) in zip([x], stride(from: 0.5, to: 2, by: 1)) { sum += a * t }  // here
          return sum
        }""",
    ),
    "appended_stride": (
        "a call of 'Array.append",
        """func f(_ x: Double) -> Double {
          var all = [x]
          all.append(contentsOf: stride(from: 0.5, through: 2, by: 1))  // here
          return all[0] * all[1]
        }""",
    ),
    "constant_set_in_branches": (
        "not known at compile time",
        """let g: (Double) -> Double
        if CommandLine.argc > 1 { g = { $0 * 2 } } else { g = { $0 * 3 } }
        func f(_ x: Double) -> Double { g(x) }  // here""",
    ),
    "dictionary": (
        "cannot differentiate",
        """func f(_ x: Double) -> Double {
          var table: [Int: Double] = [:]
          table[0] = x  // here
          return table[0]!
        }""",
    ),
    "hidden_payload": (
        "cannot differentiate",
        """enum Term { case number(Double), other(Any) }
        func f(_ x: Double) -> Double {
          let term = x > 0 ? Term.other(x) : .number(x)  // here
          if case .other(let y as Double) = term { return y }
          return 0
        }""",
    ),
    "existential": (
        "cannot differentiate",
        """func f(_ x: Double) -> Double {
          let boxed: Any = x  // here
          return boxed as! Double
        }""",
    ),
    "property_of_any_type": (
        "the property 'Model.note', whose type could hide a Float or Double",
        """struct Model { var weight: Double; var note: Any? = 2.0 }
        func f(_ x: Double) -> Double {
          var model = Model(weight: x)
          model.weight *= x
          return model.weight * (model.note as! Double)  // here
        }""",
    ),
    "protocol_method": (
        "not known at compile time",
        """protocol Layer { func run(_ x: Double) -> Double }
        let layers: [any Layer] = []
        func f(_ x: Double) -> Double { layers[0].run(x) }  // here""",
    ),
    "generic_code_behind_a_protocol_value": (
        "cannot specialize 'Sloped.slope'",
        """func f(_ x: Double) -> Double { x }
        protocol Sloped { func slope() }
        struct Line<T: BinaryFloatingPoint>: Sloped {
          func slope() { print(derivative(at: T(1)) { $0 }) }
        }
        let all: [any Sloped] = [Line<Float>()]
        all[0].slope()  // here""",
    ),
    "variable_of_a_stored_closure": (
        "not known at compile time",
        """func f(_ x: Double) -> Double {
          var total = x
          let steps = [{ total *= 2 }]
          steps[0]()  // here
          return total
        }""",
    ),
    "third_derivative": (
        "this second derivative once more",
        """func g(_ x: Double) -> Double { derivative(at: x) { sin($0) } }  // here
        func f(_ x: Double) -> Double { derivative(at: x, of: g) }""",
    ),
    "function_chosen_at_run_time": (
        "cannot",
        """func f(_ x: Double) -> Double { x }
        let choices: [(Double) -> Double] = [f]
        print(gradient(at: 1.0, of: choices[0]))  // here""",
    ),
    "captured_variable": (
        "a captured variable",
        """func f(_ x: Double) -> Double { x }
        func g() -> Double {
          var seen = 0.0
          return gradient(at: 1.0) { seen += $0; return seen }  // here
        }
        print(g())""",
    ),
    "tangent_vector_with_other_properties": (
        "it stores no 'turns'",
        """func f(_ x: Double) -> Double { x }
        struct Angle: Differentiable {
          var turns = 0.0
          mutating func move(by step: TangentVector) { turns += step.degrees / 360 }
          struct TangentVector: Differentiable, AdditiveArithmetic { var degrees: Double }
        }
        print(gradient(at: Angle()) { $0.turns })  // here""",
    ),
    "wrapper_that_computes_its_value": (
        "the property wrapper 'Unit'",
        """func f(_ x: Double) -> Double { x }
        @propertyWrapper struct Unit {
          var value = 0.0
          var wrappedValue: Double { get { value * 2 } set { value = newValue / 2 } }
        }
        struct Model: Differentiable { @Unit var w: Double }
        print(gradient(at: Model()) { $0.w })  // here""",
    ),
    "derivative_of_an_inlined_function": (
        "whose calls swiftc has inlined",
        """@_transparent func f(_ x: Double) -> Double { x }
        @derivative(of: f)
        func g(_ x: Double) -> (value: Double, pullback: (Double) -> Double) {  // here
          (x, { $0 * 2 })
        }""",
    ),
    "derivative_of_a_throwing_function": (
        "the hand-written derivative of 'g(_:)'",
        """func g(_ x: Double) throws -> Double { x }
        @derivative(of: g)
        func h(_ x: Double) throws -> (value: Double, pullback: (Double) -> Double) { (x, { $0 }) }
        func f(_ x: Double) -> Double { try! g(x) }  // here""",
    ),
    "second_derivative_of_a_pullback": (
        "@derivative(of: g(_:))",
        """func g(_ x: Double) -> Double { x * x }
        @derivative(of: g)
        func h(_ x: Double) -> (value: Double, pullback: (Double) -> Double) { (x * x, { $0 * x }) }
        func f(_ x: Double) -> Double { gradient(at: x) { g($0) } }  // here""",
    ),
    "class_argument": (
        "the type 'Model'",
        """func f(_ x: Double) -> Double { x }
        final class Model { var weight = 1.0 }
        print(gradient(at: Model()) { $0.weight })  // here""",
    ),
}


@pytest.mark.parametrize(("message", "code"), REFUSALS.values(), ids=REFUSALS)
def test_is_refused_at_its_line(message, code, sil, tool, tmp_path):
    tool("swiftc")
    text = f"import Glibc\nimport WhittleDiff\n{code}\nprint(gradient(at: 1.5, of: f))\n"
    (tmp_path / "main.swift").write_text(text)
    (tmp_path / "main").write_text("earlier")
    result = sil("build", "main.swift", "-o", "main", cwd=tmp_path)
    line = text[: text.index("// here")].count("\n") + 1
    assert result.returncode == 1
    assert f"error: main.swift:{line}:" in result.stderr
    assert message in result.stderr
    assert (tmp_path / "main").read_text() == "earlier"
