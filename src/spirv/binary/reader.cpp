#include "spirv/binary/reader.h"

#include "spirv/binary/blocks.h"
#include "spirv/binary/decoder.h"
#include "spirv/binary/decoration_groups.h"
#include "spirv/binary/limits.h"
#include "spirv/binary/newer_module.h"
#include "spirv/binary/structurize.h"
#include "spirv/ir/annotations.h"
#include "spirv/ir/constants.h"
#include "spirv/ir/debug_info.h"
#include "spirv/ir/declaration_views.h"
#include "spirv/ir/exits.h"
#include "spirv/ir/type_check.h"
#include "spirv/settings.h"

namespace whittle::spirv {
namespace {

std::optional<Section> preamble_section(Op op) {
  switch (op) {
    case Op::Capability:
    case Op::ConditionalCapabilityINTEL: return Section::Capabilities;
    case Op::Extension:
    case Op::ConditionalExtensionINTEL: return Section::Extensions;
    case Op::ExtInstImport: return Section::Imports;
    case Op::MemoryModel:
    case Op::SamplerImageAddressingModeNV: return Section::MemoryModel;
    case Op::EntryPoint:
    case Op::ConditionalEntryPointINTEL: return Section::EntryPoints;
    case Op::ExecutionMode:
    case Op::ExecutionModeId: return Section::ExecutionModes;
    case Op::String:
    case Op::Source:
    case Op::SourceContinued:
    case Op::SourceExtension: return Section::Sources;
    case Op::ModuleProcessed: return Section::Processed;
    case Op::AliasDomainDeclINTEL:
    case Op::AliasScopeDeclINTEL:
    case Op::AliasScopeListDeclINTEL: return Section::AliasScopes;
    default: return std::nullopt;
  }
}

/// Whether it is an instruction such as arithmetic, a load or a store, which most code consists of.
/// These may stand only between a block's phis and its branch, and use only earlier values.
bool is_plain_code(Op op) { return effect(op) <= Effect::Reads || op == Op::Store; }

/// Whether it declares a type, constant or variable from what has been declared before.
bool is_plain_declaration(Op op) {
  const Category category = info(op).category;
  return op == Op::Variable || (category == Category::Type && op != Op::TypeForwardPointer) ||
         (category == Category::Constant && op != Op::ConstantFunctionPointerINTEL);
}

/// The one decoration whose parameter is an id although it comes with OpDecorate.
bool is_conditional_decoration(const Inst& inst) {
  return inst.op == Op::Decorate && inst.count == 3 &&
         inst.enumerant<spv::Decoration>(1) == spv::Decoration::ConditionalINTEL;
}

inline bool has_special_memory_operands(std::span<const Id> operands) {
  using enum spv::MemoryAccessMask;
  if (operands.empty()) return false;
  const uint32_t mask = operands.front().index;
  const uint32_t words = has_bit(mask, Aligned) ? 2 : 1;
  return (mask & ~static_cast<uint32_t>(Aligned | Nontemporal)) != 0 || operands.size() > words;
}

/// Whether the image operands make the access take part in the memory model.
bool has_shared_texels(const Inst& access) {
  using enum spv::ImageOperandsMask;
  const auto mask = static_cast<uint32_t>(std::countr_zero(access.literals));
  return mask < access.count && access.literals != 0 &&
         has_bit(access.word(mask), VolatileTexel | NonPrivateTexel | MakeTexelVisible);
}

/// `read_any` can read every instruction. But reading takes a large part of a run, so the frequent
/// opcodes have cases of their own, into which the same functions are inlined. The compiler then
/// drops the tests that do not apply, provided that no call gets the address of the decoded `Inst`.
class Reader {
 public:
  Reader(std::string_view bytes, const ReadOptions& options)
      : decoder_(bytes, options.least_room),
        module_(decoder_.module()),
        relaxed_types_(options.relaxed_types),
        is_validated_(options.is_validated),
        blocks_(decoder_, skips_checks()),
        groups_(decoder_) {}

  std::unique_ptr<Module> read() {
    while (!decoder_.at_end()) {
      read_declarations();
      read_body();
    }
    if (function_ != nullptr) decoder_.fail_at_end("the file is cut short inside a function");
    check_module();
    groups_.remove_repeats();
    // This waits until all is read, since the checks must see the input and not our edits of it.
    for (Id id : with_free_exits_) make_exits_writable(module_, module_.function(id));
    module_.has_relaxed_types = relaxed_types_;
    return decoder_.take_module();
  }

 private:
  /// A use that comes before its definition.
  struct ForwardUse {
    enum Wanted : uint8_t { kAnything, kGlobal, kFunction };
    Id id;
    Wanted wanted;
    const Id* operands;
  };

  WHITTLE_NOINLINE void read_declarations() {
    while (function_ == nullptr && !decoder_.at_end()) {
      switch (const Op op = decoder_.next_opcode()) {
        case Op::Name: read_as<&Reader::read_name>(Op::Name); break;
        case Op::MemberName: read_as<&Reader::read_name>(Op::MemberName); break;
        case Op::Decorate: read_as<&Reader::read_decoration>(Op::Decorate); break;
        case Op::MemberDecorate: read_as<&Reader::read_decoration>(Op::MemberDecorate); break;
        case Op::TypeVector: read_as<&Reader::read_declaration>(Op::TypeVector); break;
        case Op::TypePointer: read_as<&Reader::read_declaration>(Op::TypePointer); break;
        case Op::Constant: read_as<&Reader::read_declaration>(Op::Constant); break;
        case Op::Variable: read_as<&Reader::read_declaration>(Op::Variable); break;
        default:
          const bool is_plain =
              is_assigned_opcode(static_cast<uint32_t>(op)) && is_plain_declaration(op);
          is_plain ? read_as<&Reader::read_declaration>(op) : read_any();
      }
    }
  }

  WHITTLE_NOINLINE void read_body() {
    constexpr auto kCode = &Reader::read_plain_code;
    while (function_ != nullptr && !decoder_.at_end()) {
      switch (const Op op = decoder_.next_opcode()) {
        case Op::Variable: read_as<&Reader::read_variable>(Op::Variable); break;
        case Op::Label: read_as<&Reader::read_label>(Op::Label); break;
        case Op::Load: read_as<kCode>(Op::Load); break;
        case Op::Store: read_as<kCode>(Op::Store); break;
        case Op::AccessChain: read_as<kCode>(Op::AccessChain); break;
        case Op::VectorShuffle: read_as<kCode>(Op::VectorShuffle); break;
        case Op::CompositeConstruct: read_as<kCode>(Op::CompositeConstruct); break;
        case Op::CompositeExtract: read_as<kCode>(Op::CompositeExtract); break;
        case Op::IAdd: read_as<kCode>(Op::IAdd); break;
        default:
          const bool is_plain = is_assigned_opcode(static_cast<uint32_t>(op)) && is_plain_code(op);
          is_plain ? read_as<kCode>(op) : read_any();
      }
    }
  }

  /// `kRead` gets operands that are still the input's words.
  template <auto kRead>
  WHITTLE_ALWAYS_INLINE void read_as(Op op) {
    if (!decoder_.next_is_plain(op)) return read_any();
    Id result;
    Inst inst = decoder_.take(op, result);
    if (info(op).has_type) inst.type = declared_type(inst.type);
    (this->*kRead)(inst, result);
  }

  WHITTLE_NOINLINE void read_any() {
    Id result;
    Inst inst = decoder_.next(result);
    if (inst.type) inst.type = declared_type(inst.type);
    if (function_ != nullptr) {
      if (is_plain_code(inst.op)) return read_plain_code(inst, result);
      if (inst.op == Op::Label) return read_label(inst, result);
      if (VariableDecl::matches(inst.op)) return read_variable(inst, result);
      if (map_operands(inst)) read_in_function(inst, result);
      return;
    }
    if (is_conditional_decoration(inst)) inst.literals = 0b010;
    if (is_plain_declaration(inst.op)) return read_declaration(inst, result);
    if (NameNode::matches(inst.op)) return read_name(inst, result);
    if (DecorationNode::matches(inst.op)) return read_decoration(inst, result);
    if (map_operands(inst)) read_other_global(inst, result);
  }

  /// Turns the input's words into ids. Returns false for what becomes no instruction of the IR.
  bool map_operands(Inst& inst) {
    if (has_interface(inst.op)) split_interface(inst);
    map_ids(inst);
    const bool may_be_location =
        inst.op == Op::Line || inst.op == Op::NoLine || inst.op == Op::DebugInst;
    return inst.op != Op::Nop && !(may_be_location && read_location(inst));
  }

  WHITTLE_ALWAYS_INLINE Id declared_type(Id id) const {
    id = module_.resolve(id);
    if (info(module_.op(id)).category != Category::Type && !is_forward_pointer(id)) {
      decoder_.fail_for(id, "is not a type");
    }
    return id;
  }

  bool is_forward_pointer(Id id) const {
    return module_.op(id) == Op::Nop && module_[id].is_global;
  }

  WHITTLE_ALWAYS_INLINE void map_ids(Inst& inst) {
    inst.for_each_id([&](Id& operand) { operand = decoder_.map_id(operand); });
  }

  bool read_location(Inst& inst) {
    Id line = line_of(module_, location_);
    Id scope = scope_of(module_, location_);
    if (inst.op == Op::Line || is_debug(inst, DebugOp::Line)) {
      line = intern_location_part(inst);
    } else if (inst.op == Op::NoLine || is_debug(inst, DebugOp::NoLine)) {
      line = {};
    } else if (is_debug(inst, DebugOp::Scope)) {
      scope = intern_location_part(inst);
    } else if (is_debug(inst, DebugOp::NoScope)) {
      scope = {};
    } else {
      return false;
    }
    location_ = make_location(module_, line, scope);
    return true;
  }

  Id intern_location_part(Inst& inst) {
    if (inst.count <= debug_operand::kScope) decoder_.fail("operands are missing");
    inst.for_each_id([&](Id& operand) {
      operand = module_.resolve(operand);
      if (!module_[operand].is_global || module_.op(operand) == Op::Nop) {
        decoder_.fail_for(operand, "is not declared before this use");
      }
    });
    return module_.intern(inst.op, inst.type, Operands(inst.args()), inst.literals);
  }

  /// Moves a decoded instruction into its place, where its annotations already wait.
  WHITTLE_ALWAYS_INLINE Id define(const Inst& decoded, Id result) {
    const Id id = result ? result : module_.allocate();
    Inst& inst = module_[id];
    if (inst.op != Op::Nop) decoder_.fail("the id is defined twice");
    if (inst.is_global && decoded.op != Op::TypePointer &&
        decoded.op != Op::TypeUntypedPointerKHR) {
      decoder_.fail("the id was declared as a pointer type");
    }
    inst.op = decoded.op;
    inst.count = decoded.count;
    inst.literals = decoded.literals;
    inst.operands = decoded.operands;
    inst.type = decoded.type;
    inst.location = location_;
    return id;
  }

  WHITTLE_ALWAYS_INLINE void use_early(Id id, const Id* operands, ForwardUse::Wanted wanted) {
    forward_uses_.push_back({id, wanted, operands});
    // This id is used before its definition, so it must not be merged with an equal one: the
    // earlier uses would keep the old id.
    if (wanted == ForwardUse::kGlobal) module_[id].is_pinned = true;
  }

  /// The builds that verify everything check again, to show that the validator covers these checks.
  bool skips_checks() const { return is_validated_ && !kVerifiesAlways; }

  WHITTLE_ALWAYS_INLINE void check_types(Op op, const Inst& inst) const {
    if (skips_checks()) return;
    if (const char* fault = TypeChecker(module_, inst, function_, relaxed_types_).fault(op)) {
      if (is_validated_)
        throw Error("internal error: the validator missed that " + std::string(fault));
      decoder_.fail_at(inst.operands, fault);
    }
  }
  WHITTLE_NOINLINE void check_types(const Inst& inst) const { check_types(inst.op, inst); }

  // Outside functions.

  WHITTLE_ALWAYS_INLINE void read_declaration(Inst& decoded, Id result) {
    decoded.for_each_id([&](Id& operand) { use_global(operand = decoder_.map_id(operand)); });
    add_declaration(decoded, result);
  }

  WHITTLE_ALWAYS_INLINE void add_declaration(const Inst& decoded, Id result) {
    const Id id = define(decoded, result);
    Inst& inst = module_[id];
    check_types(decoded.op, inst);
    inst.is_global = true;
    const Category category = info(decoded.op).category;
    if (category == Category::Type) {
      check_type_nesting(decoded, id);
      derive_shape(module_, id);
    }
    if (category == Category::Constant) {
      inst.is_constant = decoded.op == Op::Constant || has_known_value(module_, inst);
    }
    module_.append(module_.section(Section::Globals), id);
    if (decoded.op != Op::Variable) merge_with_equal(id);
  }

  void read_other_global(Inst& inst, Id result) {
    const Category category = info(inst.op).category;
    if (category == Category::Annotation) return read_decoration_group(inst, result);
    if (inst.op == Op::Function) return begin_function(inst, result);
    if (inst.op == Op::TypeForwardPointer) {
      declare_forward_pointer(ForwardPointer(inst).pointer_type());
    }
    const bool is_code = effect(inst.op) != Effect::Barrier && effect(inst.op) != Effect::Inert;
    const bool is_in_graph = in_trailer_ && inst.op == Op::CompositeExtract;
    if ((is_code && !is_in_graph) || inst.op == Op::Phi || inst.op == Op::FunctionParameter ||
        inst.op == Op::FunctionCall || inst.op == Op::FunctionEnd || category == Category::Glsl) {
      decoder_.fail("it stands outside a function");
    }
    use_globals_early(inst);
    if (inst.op == Op::Source && inst.count > 2 && module_.op(inst[2]) != Op::String)
      decoder_.fail("its file must be an OpString that comes before it");

    std::optional<Section> section = preamble_section(inst.op);
    const bool is_in_preamble = section.has_value();
    in_trailer_ |= inst.op == Op::GraphEntryPointARM || inst.op == Op::GraphARM;
    if (!section && in_trailer_ && category == Category::Other && inst.op != Op::DebugInst) {
      section = Section::Trailer;
    }
    if (!section) return add_declaration(inst, result);
    if (!is_in_preamble) check_types(inst);
    const Id id = module_.append(module_.section(*section), define(inst, result));
    module_[id].is_global = true;
    if (is_in_preamble) module_[id].location = {};
    if (inst.op == Op::ExtInstImport) module_.register_import(id);
  }

  /// Some passes recurse over types.
  WHITTLE_ALWAYS_INLINE void check_type_nesting(const Inst& type, Id id) {
    uint32_t depth = 0;
    type.for_each_id(
        [&](Id part) { depth = std::max(depth, module_[part].get(slot::kTypeDepth) + 1); });
    module_[id].set(slot::kTypeDepth, depth);
    if (depth > kMaxTypeNesting) refuse_type_nesting();
  }

  [[noreturn]] void refuse_type_nesting() const {
    decoder_.fail("types nest deeper than the limit of " + std::to_string(kMaxTypeNesting));
  }

  WHITTLE_ALWAYS_INLINE void merge_with_equal(Id id) {
    module_.has_spec_operations |= module_.op(id) == Op::SpecConstantOp;
    const Id earlier = module_.intern_existing(id);
    if (earlier != id && !module_[id].is_pinned) module_.replace(id, earlier);
  }

  WHITTLE_ALWAYS_INLINE void use_global(Id& operand) const {
    operand = module_.resolve(operand);
    if (!module_[operand].is_global) decoder_.fail_for(operand, "is not declared before this use");
  }

  /// The instruction may come before the globals that it names.
  WHITTLE_ALWAYS_INLINE void use_globals_early(Inst& inst) {
    inst.for_each_id([&, operands = inst.operands](Id& operand) {
      operand = module_.resolve(operand);
      if (!module_[operand].is_global) use_early(operand, operands, ForwardUse::kGlobal);
    });
  }

  void declare_forward_pointer(Id pointer) {
    if (module_.op(pointer) != Op::Nop) decoder_.fail("the pointer type is already defined");
    module_[pointer].is_global = true;
    module_[pointer].set(slot::kShape, {.is_data = true});
    use_early(pointer, nullptr, ForwardUse::kGlobal);
  }

  void split_interface(Inst& entry) {
    const auto name = static_cast<uint32_t>(std::string_view(operand_layout(entry.op)).find('s'));
    const uint32_t first = name + string_words(entry.args(name));
    const Id interface = module_.create(Op::Interface, {});
    module_[interface].operands = entry.operands + first;
    module_[interface].count = entry.count - first;
    map_ids(module_[interface]);
    use_globals_early(module_[interface]);
    entry.count = first;
    entry.link() = interface;
  }

  WHITTLE_ALWAYS_INLINE void read_name(const Inst& inst, Id /*result*/) {
    const Id id = decoder_.map_id(inst[0]);
    Inst& target = module_[id];
    if (!target.names) use_early(id, inst.operands, ForwardUse::kAnything);
    Inst& node = module_[target.names = module_.create(inst.op, target.names)];
    node.literals = literals_from(0);
    node.operands = inst.operands + 1;
    node.count = inst.count - 1;
  }

  WHITTLE_ALWAYS_INLINE void check_place_of_decoration() const {
    if (!module_.is_empty(module_.section(Section::Globals)) || !module_.functions.empty()) {
      decoder_.fail("decorations must come before types and functions");
    }
  }

  WHITTLE_ALWAYS_INLINE void read_decoration(const Inst& inst, Id /*result*/) {
    check_place_of_decoration();
    const Id id = decoder_.map_id(inst[0]);
    Inst& target = module_[id];
    if (!target.names && !target.decorations) use_early(id, inst.operands, ForwardUse::kAnything);
    Inst node{.count = static_cast<uint16_t>(inst.count - 1),
              .literals = static_cast<LiteralMask>(static_cast<int16_t>(inst.literals) >> 1),
              .operands = inst.operands + 1};
    map_ids(node);
    use_globals_early(node);
    target.decorations =
        module_.intern(inst.op, target.decorations, Operands(node.args()), node.literals);
    module_.has_volatile_memory |= has_trait(module_, target, kVolatile);
  }

  void read_decoration_group(const Inst& inst, Id result) {
    check_place_of_decoration();
    if (inst.op == Op::DecorationGroup) {
      define(inst, result);
      return;
    }
    for (Id target : groups_.apply(inst)) use_early(target, inst.operands, ForwardUse::kAnything);
  }

  // Inside functions.

  void begin_function(Inst& inst, Id result) {
    inst.for_each_id([&](Id& signature) { use_global(signature); });
    check_types(inst);
    if (module_.functions.empty()) module_.is_kernel = !module_.declares(spv::Capability::Shader);
    function_ = &module_.add_function(define(inst, result));
    parameter_count_ = 0;
    in_trailer_ = true;
    blocks_.begin(*function_);
  }

  WHITTLE_ALWAYS_INLINE void read_plain_code(Inst& decoded, Id result) {
    decoded.for_each_id([&, operands = decoded.operands](Id& operand) WHITTLE_ALWAYS_INLINE_LAMBDA {
      operand = module_.resolve(decoder_.map_id(operand));
      use_value(operand, operands);
    });
    const Id id = define(decoded, result);
    Inst& inst = module_[id];
    check_types(decoded.op, inst);
    inst.is_pinned = is_special_access(decoded.op, inst);
    blocks_.add_code(id);
  }

  WHITTLE_ALWAYS_INLINE void read_label(const Inst& decoded, Id result) {
    blocks_.add_label(define(decoded, result));
  }

  void read_in_function(Inst& inst, Id result) {
    switch (inst.op) {
      case Op::FunctionParameter: return read_parameter(inst, result);
      case Op::FunctionEnd: return end_function();
      case Op::Undef: {
        const Id id = define(inst, result);
        module_[id].is_global = true;
        module_[id].location = {};
        return merge_with_equal(module_.append(module_.section(Section::Globals), id));
      }
      case Op::Switch: split_switch(inst); break;
      case Op::Function:
      case Op::Name:
      case Op::MemberName: decoder_.fail("it stands inside a function");
      default: {
        const Category category = info(inst.op).category;
        if (effect(inst.op) == Effect::Barrier && category != Category::Glsl &&
            (category != Category::Other || preamble_section(inst.op))) {
          decoder_.fail("it stands inside a function");
        }
      }
    }

    if (inst.op == Op::Phi) {
      // Blocks checks the operands once all are defined. One that is still to come may be an
      // OpUndef, which must then keep its id; see `use_early`.
      for (Id operand : inst.args()) module_[operand].is_pinned |= module_.op(operand) == Op::Nop;
    } else {
      use_values(inst);
      if (inst.op != Op::FunctionCall) check_types(inst);
    }
    const Id id = define(inst, result);
    module_[id].is_pinned = is_special_access(inst.op, inst);
    if (inst.op == Op::FunctionCall) calls_.push_back(id);
    blocks_.add(id);
    // The instruction that this one continues lacks some of its operands, and must not be folded.
    if (inst.op == Op::CompositeConstructContinuedINTEL) module_[module_.prev(id)].is_pinned = true;
    if (is_terminator(inst.op)) location_ = {};
  }

  WHITTLE_ALWAYS_INLINE bool is_special_access(Op op, const Inst& inst) const {
    if (op == Op::Load) return has_special_memory_operands(MemoryAccess(inst).memory_operands());
    if (op == Op::CopyMemory)
      return has_special_memory_operands(MemoryCopy(inst).memory_operands());
    if (reads_texels(op)) return has_shared_texels(inst);
    if (op != Op::Store) return false;
    const Id target = pointee(module_, module_.type_of(inst.pointer()));
    return has_special_memory_operands(MemoryAccess(inst).memory_operands()) ||
           (target != module_.type_of(inst.stored()) && !is_pointer(module_, target));
  }

  void use_values(Inst& inst) {
    const uint32_t value_count = first_label_operand(inst);
    for (uint32_t i = 0; i < value_count; ++i) {
      if (inst.is_literal(i)) continue;
      const Id id = inst.operand(i) = module_.resolve(inst[i]);
      if (module_.op(id) == Op::Nop &&
          (effect(inst.op) == Effect::Barrier || inst.op == Op::DebugInst)) {
        use_early(id, inst.operands, ForwardUse::kFunction);
      } else {
        use_value(id, inst.operands);
      }
    }
  }

  WHITTLE_ALWAYS_INLINE void use_value(Id id, const Id* operands) {
    const Inst& value = module_[id];
    if (value.is_global && value.op != Op::Nop) return;
    if (!value.type || (module_.op(value.type) == Op::TypeVoid && value.op != Op::ExtInst)) {
      refuse_use(id);
    }
    blocks_.use(id, operands);
  }

  [[noreturn]] void refuse_use(Id id) const {
    decoder_.fail_for(
        id, module_.op(id) == Op::Nop ? "is not defined before this use" : "is not a value");
  }

  std::span<const Id> parameter_types() const {
    return FunctionType(module_[FunctionDecl(module_[function_->id]).signature()]).parameters();
  }

  void read_parameter(const Inst& inst, Id result) {
    if (!blocks_.empty() || parameter_count_ == parameter_types().size() ||
        parameter_types()[parameter_count_++] != inst.type) {
      decoder_.fail("the function's type has no such parameter");
    }
    blocks_.add_declaration(module_.append(function_->parameters, define(inst, result)));
  }

  WHITTLE_ALWAYS_INLINE void read_variable(Inst& inst, Id result) {
    if (!blocks_.in_entry()) decoder_.fail("a function's variables belong in its first block");
    inst.for_each_id([&](Id& operand) { use_global(operand = decoder_.map_id(operand)); });
    const Id id = module_.append(function_->variables, define(inst, result));
    check_types(inst.op, module_[id]);
    module_[id].is_pinned = false;
    blocks_.add_declaration(id);
  }

  /// Leaves the selector and the targets, and links the literals.
  void split_switch(Inst& inst) {
    const Inst& type = module_[module_.type_of(module_.resolve(inst.condition()))];
    if (type.op != Op::TypeInt || NumberType(type).width() > 64) {
      decoder_.fail("the selector is not an integer");
    }
    const uint32_t words = NumberType(type).width() > 32 ? 2 : 1;
    if ((inst.count - 2) % (words + 1) != 0) decoder_.fail("operands are missing");
    IdList literals;
    uint32_t count = 2;
    for (uint32_t at = 2; at < inst.count; at += words + 1) {
      literals.insert(literals.end(), inst.operands + at, inst.operands + at + words);
      inst.operand(count++) = decoder_.map_id(inst[at + words]);
    }
    inst.count = count;
    inst.literals = 0;
    inst.link() = module_.create(Op::Case, {}, literals, literals_from(0));
  }

  void end_function() {
    if (parameter_count_ != parameter_types().size()) {
      decoder_.fail("the function has fewer parameters than its type");
    }
    if (!blocks_.empty()) {
      blocks_.finish();
      if (structurize(decoder_, blocks_, *function_)) with_free_exits_.push_back(function_->id);
    }
    function_ = nullptr;
    location_ = {};
  }

  // The whole module.

  void check_module() const {
    for (const ForwardUse& use : forward_uses_) {
      const Inst& inst = module_[use.id];
      const bool is_fit = use.wanted == ForwardUse::kFunction ? inst.op == Op::Function
                          : use.wanted == ForwardUse::kGlobal ? inst.is_global
                                                              : true;
      if (inst.op != Op::Nop && is_fit) continue;
      const std::string cause =
          decoder_.spell(use.id) +
          (inst.op == Op::Nop ? " is never defined" : " is not defined before this use");
      if (use.operands == nullptr) decoder_.fail_at_end(cause);
      decoder_.fail_at(use.operands, cause);
    }
    for (Id call : calls_) {
      // A call in unreachable code may name values that went with it.
      module_.resolve_operands(module_[call]);
      check_types(module_[call]);
    }
    for (Id entry : module_.list(Section::EntryPoints)) check_entry_point(module_[entry]);
    if (module_.is_empty(module_.section(Section::MemoryModel))) {
      decoder_.fail_at_end("the module has no OpMemoryModel");
    }
    if (module_.is_empty(module_.section(Section::EntryPoints)) &&
        module_.is_empty(module_.section(Section::Trailer)) &&
        !module_.declares(spv::Capability::Linkage)) {
      decoder_.fail_at_end("the module has neither an OpEntryPoint nor the Linkage capability");
    }
  }

  void check_entry_point(const Inst& entry) const {
    if (module_.op(entry_function(entry)) != Op::Function) {
      decoder_.fail_at(entry.operands, "the entry point is not a function");
    }
    for (Id id : module_[entry.link()].args()) {
      if (module_.op(id) != Op::Variable && module_.op(id) != Op::UntypedVariableKHR) {
        decoder_.fail_at(entry.operands, decoder_.spell(id) + " in the interface is no variable");
      }
    }
  }

  Decoder decoder_;
  Module& module_;
  const bool relaxed_types_;
  const bool is_validated_;
  Blocks blocks_;
  DecorationGroups groups_;
  Function* function_ = nullptr;
  uint32_t parameter_count_ = 0;
  bool in_trailer_ = false;
  Id location_;
  SmallVector<ForwardUse, 128> forward_uses_;
  IdList calls_;
  IdList with_free_exits_;
};

}  // namespace

std::unique_ptr<Module> read_module(std::string_view bytes, const ReadOptions& options) {
  check_module_size(bytes);
  try {
    const auto read = [&](uint32_t least_room) {
      ReadOptions roomy = options;
      roomy.least_room = least_room;
      return Reader(bytes, roomy).read();
    };
    return with_enough_room(read, options.least_room);
  } catch (const Error&) {
    check_for_newer_module(bytes);
    throw;
  }
}

}  // namespace whittle::spirv
