#include "spirv/ir/print.h"

#include "spirv/ir/annotations.h"
#include "spirv/ir/constants.h"
#include "spirv/ir/debug_info.h"
#include "spirv/ir/declaration_views.h"
#include "support/ascii.h"
#include "support/decimal.h"

namespace whittle::spirv {
namespace {

constexpr size_t kMaxIndent = 40;

class Printer {
 public:
  explicit Printer(const Module& module) : module_(module) {}

  std::string text() && { return std::move(text_); }

  void print_globals() {
    for (Id id : module_.list(Section::Globals)) {
      const Inst& inst = module_[id];
      if (inst.op == Op::DebugInst || inst.op == Op::Undef || is_spelt_out(inst)) continue;
      print_line(id, 0);
    }
  }

  void print_function(const Function& function) {
    text_ +=
        "\nfunction " + value(function.id) + " -> " + value(module_.type_of(function.id)) + "\n";
    size_t depth = 1;
    for (Id list : {function.parameters, function.variables, function.body}) {
      for (Id id : module_.list(list)) {
        const Op op = module_.op(id);
        if (op == Op::End) --depth;
        const bool is_outdented = is_marker(op) && !is_opener(op) && op != Op::End;
        print_line(id, depth - (is_outdented ? 1 : 0));
        if (is_opener(op)) ++depth;
      }
    }
  }

 private:
  bool is_spelt_out(const Inst& inst) const {
    if (inst.is_constant) return shape(module_, inst.type).is_numeric();
    switch (inst.op) {
      case Op::TypeVoid:
      case Op::TypeBool:
      case Op::TypeInt:
      case Op::TypeFloat:
      case Op::TypeVector:
      case Op::TypeMatrix: return true;
      case Op::TypePointer: return !is_pointer(module_, PointerType(inst).pointee());
      default: return false;
    }
  }

  std::string value(Id id) const {
    const Inst& inst = module_[id];
    if (inst.op == Op::Undef) return "undef";
    if (is_spelt_out(inst)) return inst.is_constant ? constant(id) : type(inst);
    std::string text = "%" + std::to_string(id.index);
    const std::string_view name = name_of(module_, id);
    if (!name.empty()) text += '.';
    for (const char letter : name.substr(0, name.find('('))) {
      const char lower = ascii_lower(letter);
      const bool is_plain = (lower >= 'a' && lower <= 'z') || (letter >= '0' && letter <= '9');
      text += is_plain ? letter : '_';
    }
    return text;
  }

  std::string type(const Inst& inst) const {
    switch (inst.op) {
      case Op::TypeVoid: return "void";
      case Op::TypeBool: return "bool";
      case Op::TypeInt:
      case Op::TypeFloat: {
        const NumberType scalar(inst);
        const char* kind = inst.op == Op::TypeFloat ? "f" : scalar.is_signed() ? "i" : "u";
        return kind + std::to_string(scalar.width());
      }
      case Op::TypePointer: return "*" + value(PointerType(inst).pointee());
      case Op::TypeVector:
        return value(VectorType(inst).component()) + "x" + std::to_string(VectorType(inst).lanes());
      default:
        return value(MatrixType(inst).column()) + "x" + std::to_string(MatrixType(inst).columns());
    }
  }

  std::string constant(Id id) const {
    const Shape type = shape_of(module_, id);
    std::string text;
    for (uint32_t lane = 0; lane < type.lanes; ++lane) {
      if (lane > 0) text += ", ";
      text += number(type, constant_lane(module_, id, lane));
    }
    return type.is_vector() ? "(" + text + ")" : text;
  }

  static std::string number(Shape type, uint64_t bits) {
    if (type.scalar == Scalar::Bool) return bits != 0 ? "true" : "false";
    if (type.is_signed) return std::to_string(sign_extend(bits, type.width));
    if (type.scalar == Scalar::Int) return std::to_string(bits) + "u";
    const double real = decode_float(bits, type.width);
    return (type.width == 64 ? shortest_decimal(real)
                             : shortest_decimal(static_cast<float>(real))) +
           "f";
  }

  void print_line(Id id, size_t depth) {
    const Inst& inst = module_[id];
    text_.append(2 * std::min(depth, kMaxIndent), ' ');
    if (info(inst.op).has_result) text_ += value(id) + " = ";
    text_ += name(inst.op);
    if (inst.is_default) text_ += " default";
    if (inst.op == Op::Exit) text_ += " ^" + std::to_string(inst.link().index);
    for (uint32_t i = 0; i < inst.count; ++i) {
      text_ += i == 0 ? " " : ", ";
      text_ += inst.is_literal(i) ? std::to_string(inst.word(i)) : value(inst[i]);
    }
    if (info(inst.op).has_type) text_ += " : " + value(inst.type);
    if (inst.op == Op::End || inst.op == Op::Continuing || inst.op == Op::Case) {
      text_ += " ^" + std::to_string(id.index);
    }
    if (has_trait(module_, inst, kRelaxedPrecision)) text_ += " [relaxed]";
    if (has_trait(module_, inst, kNoContraction)) text_ += " [precise]";
    if (has_trait(module_, inst, kNonUniform)) text_ += " [nonuniform]";
    if (const uint32_t line = line_number(module_, inst.location)) {
      text_ += "  ; line " + std::to_string(line);
    }
    text_ += '\n';
  }

  const Module& module_;
  std::string text_;
};

}  // namespace

std::string print_module(const Module& module) {
  Printer printer(module);
  printer.print_globals();
  for (const Function& function : module.functions) printer.print_function(function);
  return std::move(printer).text();
}

std::string print_function(const Module& module, const Function& function) {
  Printer printer(module);
  printer.print_function(function);
  return std::move(printer).text();
}

}  // namespace whittle::spirv
