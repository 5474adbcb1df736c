#include "spirv/interface/spec_constants.h"

#include <cmath>

#include "spirv/arguments.h"
#include "spirv/interface/fixed_sizes.h"
#include "spirv/ir/declarations.h"
#include "spirv/ir/edits.h"
#include "spirv/simplify/spec_operations.h"
#include "spirv/transforms/duplicates.h"
#include "support/error.h"

namespace whittle::spirv {
namespace {

using spv::Decoration;

bool is_scalar_spec_constant(Op op) {
  return is_one_of(op, Op::SpecConstant, Op::SpecConstantTrue, Op::SpecConstantFalse);
}

std::optional<uint64_t> parse_bit_pattern(std::string_view text) {
  const auto words = split_at(text, ',');
  const std::optional<uint32_t> low = parse_word(words ? words->first : text);
  const std::optional<uint32_t> high = words ? parse_word(words->second) : 0;
  if (!low || !high) return std::nullopt;
  return uint64_t{*high} << 32 | *low;
}

std::optional<uint64_t> parse_integer(std::string_view text, Shape type) {
  const bool is_negative = text.starts_with('-');
  if (is_negative || text.starts_with('+')) text.remove_prefix(1);
  const std::optional<uint64_t> magnitude = parse_unsigned(text);
  if (!magnitude || (is_negative && !type.is_signed)) return std::nullopt;
  // Hexadecimal digits may spell the sign bit.
  const bool spells_bits = !is_negative && text.find_first_of("xX") != std::string_view::npos;
  const uint64_t limit = type.is_signed && !spells_bits ? low_bits(type.width - 1) + is_negative
                                                        : low_bits(type.width);
  if (*magnitude > limit) return std::nullopt;
  return is_negative ? 0 - *magnitude : *magnitude;
}

std::optional<uint64_t> parse_value(std::string_view text, Shape type) {
  constexpr std::string_view kBitsPrefix = "bits=";
  if (!type.is_numeric()) return std::nullopt;
  if (text.starts_with(kBitsPrefix)) return parse_bit_pattern(text.substr(kBitsPrefix.size()));
  if (type.scalar == Scalar::Int) return parse_integer(text, type);
  if (type.scalar == Scalar::Bool) {
    if (text == "true" || text == "1") return 1;
    return text == "false" || text == "0" ? std::optional<uint64_t>(0) : std::nullopt;
  }
  const std::optional<double> number = parse_real(text);
  if (!number) return std::nullopt;
  const uint64_t bits = encode_float(*number, type.width);
  return std::isinf(decode_float(bits, type.width)) ? std::nullopt : std::optional(bits);
}

bool fits_some_type(std::string_view text) {
  return std::ranges::any_of(std::array{Scalar::Bool, Scalar::Int, Scalar::Float},
                             [&](Scalar scalar) {
                               Shape type{};
                               type.scalar = scalar;
                               type.lanes = 1;
                               type.width = 64;
                               type.is_signed = text.starts_with('-');
                               return parse_value(text, type).has_value();
                             });
}

void set_default(Module& module, Inst& constant, std::string_view key, const SpecValue& value) {
  const Shape type = shape(module, constant.type);
  const std::string* text = std::get_if<std::string>(&value);
  const std::optional<uint64_t> parsed =
      text != nullptr ? parse_value(*text, type) : std::get<uint64_t>(value);
  if (!parsed || !type.is_numeric()) {
    throw Error((text != nullptr ? "'" + *text + "'" : "a bit pattern") +
                " does not fit the type of specialization constant " + std::string(key));
  }
  if (type.scalar == Scalar::Bool) {
    constant.op = *parsed != 0 ? Op::SpecConstantTrue : Op::SpecConstantFalse;
    return;
  }
  uint64_t bits = *parsed & low_bits(type.width);
  if (type.is_signed) bits = sign_extend(bits, type.width);
  const std::array words{literal(bits), literal(bits >> 32)};
  module.set_operands(constant, Operands(words.data(), type.width > 32 ? 2 : 1));
}

/// Returns the constants that have got a value.
IdList set_given_defaults(Module& module, const SpecValues& values) {
  IdList given;
  for (Id id : module.list(Section::Globals)) {
    const std::optional<uint32_t> spec_id = spec_id_of(module, id);
    const auto found = spec_id ? values.find(*spec_id) : values.end();
    if (found == values.end()) continue;
    set_default(module, module[id], std::to_string(*spec_id), found->second);
    given.push_back(id);
  }
  return given;
}

/// Merges a constant whose opcode or operands have changed with an equal one, if there is one.
void reintern(Module& module, Id id) {
  module[id].is_constant = has_known_value(module, module[id]);
  const Id equal = module.intern_existing(id);
  if (equal != id) module.replace(id, equal);
}

void freeze(Module& module, Id id) {
  Inst& inst = module[id];
  inst.op = inst.op == Op::SpecConstant       ? Op::Constant
            : inst.op == Op::SpecConstantTrue ? Op::ConstantTrue
                                              : Op::ConstantFalse;
  remove_decoration(module, id, Decoration::SpecId);
  reintern(module, id);
}

void fold_constant(const Context& context, Id id) {
  Module& module = context.module;
  Inst& inst = module[id];
  if (inst.op == Op::SpecConstantOp) {
    const Id value = fold_spec_operation(context, inst);
    if (!value || module.type_of(value) != inst.type) return;
    if (!has_trait(module, inst, kBuiltIn)) return module.replace(id, value);
    // A copy of a specialization constant would not follow the original.
    if (!module[value].is_constant) return;
    rewrite(module, inst, module.op(value), Operands(module[value].args()), module[value].literals);
    return reintern(module, id);
  }
  const bool is_replicate = inst.op == Op::SpecConstantCompositeReplicateEXT;
  if (inst.op != Op::SpecConstantComposite && !is_replicate) return;
  if (!std::ranges::all_of(inst.args(), [&](Id member) { return module[member].is_constant; })) {
    return;
  }
  inst.op = is_replicate ? Op::ConstantCompositeReplicateEXT : Op::ConstantComposite;
  reintern(module, id);
}

void finish_fixing(Module& module) {
  merge_unique_types(module);
  finish_edits(module);
  check_fixed_sizes(module);
}

}  // namespace

std::optional<uint32_t> spec_id_of(const Module& module, Id id) {
  if (!is_scalar_spec_constant(module.op(id))) return std::nullopt;
  return decoration_value(module, id, Decoration::SpecId);
}

void set_spec_defaults(Module& module, const SpecValues& values) {
  set_given_defaults(module, values);
}

void freeze_spec_constants(Module& module) {
  for (Id id : module.list(Section::Globals)) {
    if (is_scalar_spec_constant(module.op(id))) freeze(module, id);
  }
  finish_fixing(module);
}

void fold_spec_constants(const Context& context) {
  for (Id id : context.module.list(Section::Globals)) {
    context.module.resolve_operands(context.module[id]);
    fold_constant(context, id);
  }
  finish_fixing(context.module);
}

bool has_spec_constant_named(const Module& module, std::string_view name) {
  for (Id id : module.list(Section::Globals)) {
    if (spec_id_of(module, id) && name_of(module, id) == name) return true;
  }
  return false;
}

void specialize(const Context& context, std::string_view key, std::string_view value) {
  Module& module = context.module;
  const std::optional<uint32_t> number = parse_count(key);
  // glslang declares a second, unnamed constant for a SpecId that also sets the workgroup size.
  std::vector<uint32_t> spec_ids;
  for (Id id : module.list(Section::Globals)) {
    const std::optional<uint32_t> spec_id = spec_id_of(module, id);
    if (spec_id && (spec_id == number || name_of(module, id) == key)) spec_ids.push_back(*spec_id);
  }
  if (spec_ids.empty()) {
    if (!number && std::ranges::count(context.settings.optional_spec_names, key) == 0) {
      throw Error("no specialization constant has the name '" + std::string(key) + "'");
    }
    if (fits_some_type(value)) return;
    throw Error("'" + std::string(value) + "' is no value for specialization constant " +
                std::string(key));
  }
  for (Id id : module.list(Section::Globals)) {
    const std::optional<uint32_t> spec_id = spec_id_of(module, id);
    if (!spec_id || std::ranges::count(spec_ids, *spec_id) == 0) continue;
    set_default(module, module[id], key, std::string(value));
    freeze(module, id);
  }
  fold_spec_constants(context);
}

void specialize_ids(const Context& context, const SpecValues& values) {
  const IdList given = set_given_defaults(context.module, values);
  for (Id id : given) freeze(context.module, id);
  if (!given.empty()) fold_spec_constants(context);
}

}  // namespace whittle::spirv
