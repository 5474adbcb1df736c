#include "spirv/lowering/untyped_pointers.h"

#include <map>
#include <set>

#include "spirv/ir/declarations.h"
#include "spirv/ir/edits.h"
#include "spirv/ir/side_table.h"
#include "spirv/ir/traversal.h"
#include "spirv/ir/variables.h"
#include "spirv/lowering/explicit_layout.h"

namespace whittle::spirv {
namespace {

using spv::Decoration;
using spv::StorageClass;

/// Whether the instruction means the same for a typed and an untyped pointer, be that an operand or
/// its result.
bool ignores_pointee(Op op) {
  using enum Op;
  return UntypedChain::matches(op) || is_atomic(op) ||
         is_one_of(op, Bitcast, BufferPointerEXT, CompositeConstruct, CompositeExtract,
                   CompositeInsert, ConvertPtrToU, ConvertUToPtr, CopyMemorySized, FunctionCall,
                   Phi, PtrEqual, PtrNotEqual, ReturnValue, Select, Undef, UntypedArrayLengthKHR);
}

/// Only in these layouts is the stride known to be a distance, which can be restated in bytes.
bool is_by_rows_or_columns(const Module& module, CooperativeAccess access) {
  using enum spv::CooperativeMatrixLayout;
  const std::optional<uint64_t> layout = integer_value(module, access.layout());
  return layout == static_cast<uint64_t>(RowMajorKHR) ||
         layout == static_cast<uint64_t>(ColumnMajorKHR);
}

Op untyped_chain_op(Chain chain) {
  if (chain.has_element()) {
    return chain.is_in_bounds() ? Op::UntypedInBoundsPtrAccessChainKHR
                                : Op::UntypedPtrAccessChainKHR;
  }
  return chain.is_in_bounds() ? Op::UntypedInBoundsAccessChainKHR : Op::UntypedAccessChainKHR;
}

/// Gives a load or store the first set of memory operands in `source`, less the bit `unwanted` and
/// its scope. Returns the operands that follow that set.
std::span<const Id> take_memory_operands(Module& module, Inst& access, std::span<const Id> source,
                                         spv::MemoryAccessMask unwanted) {
  using enum spv::MemoryAccessMask;
  if (source.empty()) return {};
  const uint32_t mask = source.front().index;
  IdList operands(access.args());
  operands.push_back(literal(mask & ~static_cast<uint32_t>(unwanted)));
  size_t next = 1;
  if (has_bit(mask, Aligned)) operands.push_back(source[next++]);
  const LiteralMask literals = literals_from(access.count) & ~literals_from(operands.size());
  for (auto bit :
       {MakePointerAvailable, MakePointerVisible, AliasScopeINTELMask, NoAliasINTELMask}) {
    if (!has_bit(mask, bit)) continue;
    if (bit != unwanted) operands.push_back(source[next]);
    ++next;
  }
  rewrite(module, access, access.op, operands, literals);
  return source.subspan(next);
}

class UntypedConverter {
 public:
  explicit UntypedConverter(Module& module) : module_(module), targets_(module) {}

  void run() {
    if (has_only_workgroup_blocks()) classes_.insert(StorageClass::Workgroup);
    survey_types();
    for_each_in_bodies(module_, [&](Id id, const Inst& inst) { survey(id, inst); });
    IdList pointer_types;
    for (Id id : module_.list(Section::Globals)) {
      if (is_converted(id)) pointer_types.push_back(id);
    }
    if (pointer_types.empty()) return;
    add_capability(module_, spv::Capability::UntypedPointersKHR);
    add_extension(module_, "SPV_KHR_untyped_pointers");
    // The instructions come first, while their pointers still tell what they point to.
    for_each_instruction(module_, [&](Id id, const Inst&) { convert(id); });
    hide_from_debug_info();
    for (Id type : pointer_types) convert_type(type);
    finish_edits(module_);
    merge_equal_types();
  }

 private:
  bool is_converted(Id type) const {
    return module_.op(type) == Op::TypePointer && classes_.contains(storage_class(module_, type));
  }
  bool becomes_untyped(Id pointer) const { return is_converted(module_.type_of(pointer)); }
  void keep_typed(Id type) {
    if (is_converted(type)) classes_.erase(storage_class(module_, type));
  }

  /// Workgroup memory has a layout only in blocks.
  bool has_only_workgroup_blocks() const {
    return module_.declares(spv::Capability::WorkgroupMemoryExplicitLayoutKHR) &&
           std::ranges::all_of(global_variables(module_), [&](Id id) {
             return storage_of(module_, id) != StorageClass::Workgroup ||
                    has_decoration(module_, value_type(module_, id), Decoration::Block);
           });
  }

  LaidOutType target_of(Id pointer) const {
    const LaidOutType* known = targets_.find(pointer);
    return known != nullptr ? *known : LaidOutType{value_type(module_, pointer)};
  }

  bool is_row_major_column(LaidOutType target) const {
    return target.is_row_major && module_.op(target.type) == Op::TypeVector;
  }

  /// Whether the type alone does not tell the layout.
  bool needs_stand_in(LaidOutType target) const {
    return target.is_row_major ||
           module_.op(innermost_element(module_, target.type)) == Op::TypeMatrix;
  }

  // Finding the storage classes that must stay typed.

  /// Vulkan takes the ArrayStride of an untyped pointer for an explicit layout, which the contents
  /// of a Function or Private variable may not have.
  void survey_types() {
    SideTable<Id> strided_pointer_in(module_);
    for (Id id : module_.list(Section::Globals)) {
      if (module_.op(id) == Op::TypePointer && has_decoration(module_, id, Decoration::ArrayStride))
        strided_pointer_in[id] = id;
    }
    for (Id id : module_.list(Section::Globals)) {
      const bool is_private =
          module_.op(id) == Op::TypePointer &&
          is_one_of(storage_class(module_, id), StorageClass::Function, StorageClass::Private);
      module_[id].for_each_id([&](Id part) {
        const Id pointer = strided_pointer_in.get(part);
        if (is_private) keep_typed(pointer);
        if (is_aggregate(module_, id) && is_converted(pointer)) strided_pointer_in[id] = pointer;
      });
    }
  }

  void survey(Id id, const Inst& inst) {
    if (Chain::matches(inst.op)) {
      LaidOutType target = target_of(Chain(inst).base());
      survey_access(Chain(inst).base(), /*moves_data=*/false);
      for (Id index : Chain(inst).indices()) {
        target = part_of(module_, target, integer_value(module_, index).value_or(0));
      }
      targets_[id] = target;
      return;
    }
    switch (inst.op) {
      case Op::CopyObject: targets_[id] = target_of(Unary(inst).operand()); return;
      case Op::Store:
        // A rounding mode is allowed only on the way to a pointer to 16-bit floats.
        if (has_decoration(module_, inst.stored(), Decoration::FPRoundingMode)) break;
        survey_escape(inst.stored());
        [[fallthrough]];
      case Op::Load: return survey_access(inst.pointer(), /*moves_data=*/true);
      case Op::CopyMemory:
        survey_access(MemoryCopy(inst).source(), /*moves_data=*/true);
        return survey_access(MemoryCopy(inst).target(), /*moves_data=*/true);
      case Op::ArrayLength: {
        const Id block = ArrayLength(inst).block();
        if (storage_of(module_, block) == StorageClass::PhysicalStorageBuffer) break;
        if (has_decoration(module_, value_type(module_, block), Decoration::Block)) return;
        break;
      }
      case Op::CooperativeMatrixLoadKHR:
      case Op::CooperativeMatrixStoreKHR: {
        const CooperativeAccess access(inst);
        const bool fits = !access.has_stride() || shape_of(module_, access.stride()).width >= 32;
        if (fits && is_by_rows_or_columns(module_, access) &&
            extent_of(module_, target_of(access.pointer())))
          return;
        break;
      }
      case Op::DebugInst: return;
      default:
        if (ignores_pointee(inst.op))
          return inst.for_each_id([&](Id used) { survey_escape(used); });
    }
    if (info(inst.op).has_type) keep_typed(inst.type);
    inst.for_each_id([&](Id operand) { keep_typed(module_.type_of(operand)); });
  }

  /// Whoever gets this value can no longer tell which access chain made it.
  void survey_escape(Id value) {
    if (is_row_major_column(targets_.get(value))) keep_typed(module_.type_of(value));
  }

  void survey_access(Id pointer, bool moves_data) {
    if (!becomes_untyped(pointer)) return;
    const LaidOutType target = target_of(pointer);
    const bool is_wrapped = needs_stand_in(target);
    const bool lacks_stand_in =
        is_wrapped &&
        (target.matrix_stride == 0 || module_.op(target.type) == Op::TypeRuntimeArray ||
         (moves_data && shape(module_, target.type).is_storage_only));
    // A part of a BufferBlock would be held to the stricter layout rules of uniform blocks.
    const bool leaves_buffer_block =
        storage_of(module_, pointer) == StorageClass::Uniform &&
        !is_read_only(module_, root_of(module_, pointer)) &&
        (is_wrapped || is_aggregate(module_, target.type) || is_array_type(module_, target.type)) &&
        !has_trait(module_, module_[innermost_element(module_, target.type)], kBufferBlock);
    if (lacks_stand_in || leaves_buffer_block) keep_typed(module_.type_of(pointer));
  }

  // Rewriting.

  void convert(Id id) {
    Inst& inst = module_[id];
    if (Chain::matches(inst.op)) return convert_chain(inst);
    switch (inst.op) {
      case Op::Variable: {
        if (!becomes_untyped(id)) return;
        IdList operands{literal(storage_of(module_, id)), value_type(module_, id)};
        if (inst.initializer()) operands.push_back(inst.initializer());
        return rewrite(module_, inst, Op::UntypedVariableKHR, operands, /*literals=*/0b01);
      }
      case Op::ArrayLength: {
        const Id block = ArrayLength(inst).block();
        if (!becomes_untyped(block)) return;
        return rewrite(module_, inst, Op::UntypedArrayLengthKHR,
                       {value_type(module_, block), block, literal(ArrayLength(inst).member())},
                       literals_from(2));
      }
      case Op::Load: return convert_load(id);
      case Op::Store: return convert_store(id);
      case Op::CopyMemory: return convert_copy(id);
      case Op::CooperativeMatrixLoadKHR:
      case Op::CooperativeMatrixStoreKHR: return count_stride_in_bytes(id);
      case Op::TypeForwardPointer:
        if (is_converted(ForwardPointer(inst).pointer_type())) erase(module_, id);
        return;
      default: return;
    }
  }

  /// A type with the same bytes that tells its own layout. For a column of a row-major matrix it is
  /// an array of the components, and for matrices a struct with them as its one member.
  Id stand_in_for(LaidOutType target) {
    Id& type = stand_ins_[{target.type.index, target.matrix_stride, target.is_row_major}];
    if (type) return type;
    const Id stride = literal(target.matrix_stride);
    if (is_row_major_column(target)) {
      const VectorType column(module_[target.type]);
      const Id length = make_uint(module_, column.lanes());
      type = declare(module_, Section::Globals, Op::TypeArray, {}, {column.component(), length});
      decorate(module_, type, Decoration::ArrayStride, {stride});
      return type;
    }
    type = declare(module_, Section::Globals, Op::TypeStruct, {}, {target.type});
    const Decoration order = target.is_row_major ? Decoration::RowMajor : Decoration::ColMajor;
    decorate_member(module_, type, 0, Decoration::Offset, {literal(0)});
    decorate_member(module_, type, 0, order);
    decorate_member(module_, type, 0, Decoration::MatrixStride, {stride});
    return type;
  }

  IdList components_of(Id column, const Emitter& emit) const {
    IdList components;
    const uint32_t count = member_count(module_, module_.type_of(column)).value_or(0);
    for (uint32_t i = 0; i < count; ++i) components.push_back(emit.extract(column, i));
    return components;
  }

  void convert_chain(Inst& inst) {
    const Chain chain(inst);
    if (!becomes_untyped(chain.base())) return;
    const LaidOutType target = target_of(chain.base());
    IdList operands{target.type, chain.base()};
    if (chain.has_element()) operands.push_back(chain.element());
    if (needs_stand_in(target)) {
      operands[0] = stand_in_for(target);
      if (!is_row_major_column(target)) operands.push_back(make_uint(module_, 0));
    } else if (is_pointer(module_, target.type)) {
      // A pointer may not be a base type. No index enters it, and the stride is the base's own.
      operands[0] = vector_type(module_, uint_type(module_), 2);
    }
    operands.insert(operands.end(), chain.indices().begin(), chain.indices().end());
    rewrite(module_, inst, untyped_chain_op(chain), operands);
  }

  void convert_load(Id id) {
    Inst& load = module_[id];
    const LaidOutType target = target_of(load.pointer());
    if (!becomes_untyped(load.pointer()) || !needs_stand_in(target)) return;
    const Id stand_in = module_.insert_before(id, module_.clone(id));
    module_[stand_in].type = stand_in_for(target);
    module_[stand_in].names = {};
    load.is_pinned = false;
    if (is_row_major_column(target)) {
      rewrite(module_, load, Op::CompositeConstruct, components_of(stand_in, {module_, id}));
    } else {
      rewrite(module_, load, Op::CompositeExtract, {stand_in, literal(0)}, literals_from(1));
    }
  }

  void convert_store(Id id) {
    Inst& store = module_[id];
    const LaidOutType target = target_of(store.pointer());
    if (!becomes_untyped(store.pointer()) || !needs_stand_in(target)) return;
    const Emitter emit{module_, id};
    const IdList parts =
        is_row_major_column(target) ? components_of(store.stored(), emit) : IdList{store.stored()};
    store.stored() = emit(Op::CompositeConstruct, stand_in_for(target), parts);
  }

  /// A copy takes its type from a typed pointer, and there may be none left.
  void convert_copy(Id id) {
    using enum spv::MemoryAccessMask;
    Inst& store = module_[id];
    const Id source = MemoryCopy(store).source();
    const Id target = MemoryCopy(store).target();
    if (!becomes_untyped(source) && !becomes_untyped(target)) return;
    const std::span<const Id> operands = MemoryCopy(store).memory_operands();
    const Id type = value_type(module_, becomes_untyped(source) ? source : target);
    const Id load = module_.emit_before(id, Op::Load, type, {source});
    module_[load].is_pinned = store.is_pinned;
    rewrite(module_, store, Op::Store, {target, load});
    // The first set of memory operands is the target's. Without a second it is the source's too.
    const auto second = take_memory_operands(module_, store, operands, MakePointerVisible);
    take_memory_operands(module_, module_[load], second.empty() ? operands : second,
                         MakePointerAvailable);
    convert_load(load);
    convert_store(id);
  }

  /// With a typed pointer the stride counts pointees.
  void count_stride_in_bytes(Id id) {
    const CooperativeAccess access(module_[id]);
    if (!becomes_untyped(access.pointer()) || !access.has_stride()) return;
    const Id type = module_.type_of(access.stride());
    const uint64_t bytes = extent_of(module_, target_of(access.pointer())).value_or(0);
    const std::optional<uint64_t> known = integer_value(module_, access.stride());
    module_.set(access.stride(),
                known ? make_splat(module_, type, *known * bytes)
                      : module_.emit_before(id, Op::IMul, type,
                                            {access.stride(), make_splat(module_, type, bytes)}));
  }

  /// Debug information may name only typed variables. `finish_edits` puts DebugInfoNone in the
  /// place of an id that defines nothing.
  void hide_from_debug_info() {
    for (Id id : module_.list(Section::Globals)) {
      if (module_.op(id) != Op::DebugInst) continue;
      module_[id].for_each_id([&](Id& operand) {
        if (module_.op(operand) == Op::UntypedVariableKHR) operand = module_.allocate();
      });
    }
  }

  void convert_type(Id type) {
    const Id storage = literal(storage_class(module_, type));
    // An ArrayStride keeps a pointer type apart from the others of its class.
    if (module_[type].decorations) {
      rewrite(module_, module_[type], Op::TypeUntypedPointerKHR, {storage}, literals_from(0));
    } else {
      module_.replace(type,
                      module_.intern(Op::TypeUntypedPointerKHR, {}, {storage}, literals_from(0)));
    }
  }

  /// Types and constants that differed only in a pointee are equal now, and so are the two sides of
  /// some casts.
  void merge_equal_types() {
    for (Id id : module_.list(Section::Globals)) {
      Inst& inst = module_[id];
      const bool is_type = defines_type(inst.op);
      if (!is_type && !inst.is_constant && inst.op != Op::Undef) continue;
      inst.type = module_.resolve(inst.type);
      module_.resolve_operands(inst);
      if (is_type) derive_shape(module_, id);
      if (const Id first = module_.intern_existing(id); first != id) module_.replace(id, first);
    }
    finish_edits(module_);
    for_each_in_bodies(module_, [&](Id, Inst& inst) {
      const bool is_cast = inst.op == Op::Bitcast || inst.op == Op::CopyLogical;
      if (is_cast && inst.type == module_.type_of(Unary(inst).operand())) inst.op = Op::CopyObject;
    });
  }

  Module& module_;
  std::set<StorageClass> classes_{StorageClass::StorageBuffer, StorageClass::Uniform,
                                  StorageClass::PushConstant, StorageClass::PhysicalStorageBuffer};
  /// What access chains and their copies lead to.
  SideTable<LaidOutType> targets_;
  std::map<std::tuple<uint32_t, uint32_t, bool>, Id> stand_ins_;
};

}  // namespace

void convert_to_untyped(Module& module) {
  // The pointers of kernels have no explicit layout, and graphs bind their variables by type.
  if (module.declares(spv::Capability::Shader) && !module.declares(spv::Capability::GraphARM)) {
    UntypedConverter(module).run();
  }
}

}  // namespace whittle::spirv
