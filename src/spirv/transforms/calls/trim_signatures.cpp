#include "spirv/transforms/calls/trim_signatures.h"

#include <bit>

#include "spirv/ir/constants.h"
#include "spirv/ir/debug_info.h"
#include "spirv/ir/edits.h"
#include "spirv/ir/side_table.h"
#include "spirv/ir/views.h"
#include "spirv/transforms/calls/call_sites.h"

namespace whittle::spirv {
namespace {

/// Splitting stops well below the 255 parameters that SPIR-V allows.
constexpr uint32_t kMaxSplitParameters = 48;
constexpr uint32_t kMaxSplitLevels = 4;

/// A bit for each member of a struct that is read; all bits if the value is needed as a whole.
using MemberSet = uint64_t;
constexpr MemberSet kWholeValue = ~MemberSet{0};

MemberSet members_read_by(const Module& module, const Inst& user) {
  if (user.op == Op::DebugInst) return 0;
  if (user.op != Op::CompositeExtract || Extract(user).depth() == 0) return kWholeValue;
  const Inst& type = module[module.type_of(Extract(user).composite())];
  return type.op == Op::TypeStruct && type.count < 64 && !module.is_kernel
             ? MemberSet{1} << Extract(user).first_index()
             : kWholeValue;
}

class SignatureTrimmer {
 public:
  SignatureTrimmer(Context& context, FunctionOptimizer& optimizer)
      : context_(context),
        module_(context.module),
        optimizer_(optimizer),
        read_(module_),
        readers_(module_),
        scanned_(module_),
        unresolved_(module_) {}

  void trim(Function& function, const CallSites& sites) {
    const uint64_t edits = module_.edit_count();
    trim_result(function, sites);
    for (uint32_t level = 0; level < kMaxSplitLevels; ++level) {
      optimizer_.optimize(function);
      if (!trim_parameters(function, sites)) break;
    }
    if (module_.edit_count() != edits) optimizer_.optimize(function);
  }

  void finish() {
    for (Id caller : unresolved_.members()) module_.resolve_list(module_.function(caller).body);
  }

 private:
  // Results.

  void note_readers_of_calls(Id caller) {
    if (!scanned_.insert(caller)) return;
    for (Id id : module_.list(module_.function(caller).body)) {
      module_[id].for_each_id([&](Id operand) {
        if (module_.op(operand) == Op::FunctionCall) readers_[operand].push_back(id);
      });
    }
  }

  void trim_result(Function& function, const CallSites& sites) {
    Inst& declaration = module_[function.id];
    const Id old_type = declaration.type;
    if (module_.op(old_type) == Op::TypeVoid) return;
    MemberSet read = 0;
    for (const CallSite& site : sites) {
      note_readers_of_calls(site.caller);
      for (Id reader : readers_[site.call]) read |= members_read_by(module_, module_[reader]);
    }
    if (read == kWholeValue) return;
    IdList kept;
    IdList types;
    for (MemberSet left = read; left != 0; left &= left - 1) {
      kept.push_back(literal(std::countr_zero(left)));
      types.push_back(member_type(module_, old_type, kept.back().index));
    }
    if ((kept.size() > 1 && kept.size() == module_[old_type].count) ||
        (!kept.empty() && !shape(module_, old_type).is_data)) {
      return;
    }
    declaration.type =
        types.size() == 1
            ? types[0]
            : module_.intern(types.empty() ? Op::TypeVoid : Op::TypeStruct, {}, types);
    declaration.decorations = {};
    update_signature(module_, function);
    return_members(function, kept);
    for (const CallSite& site : sites) update_readers(site, read);
  }

  /// Results are mostly built where they are returned, and then the function needs no new walk.
  void return_members(const Function& function, const IdList& kept) {
    bool has_extracts = false;
    rewrite_returns(module_, function, [&](Id exit) {
      const Emitter emit{module_, exit};
      const Id all = Unary(module_[exit]).operand();
      IdList members;
      for (Id index : kept) {
        has_extracts |= !is_spelt_out(all);
        members.push_back(is_spelt_out(all) ? module_[all][index.index]
                                            : emit.extract(all, index.index));
      }
      return members.size() == 1
                 ? members[0]
                 : emit(Op::CompositeConstruct, module_.type_of(function.id), members);
    });
    if (has_extracts) {
      optimizer_.note_change(function);
    } else {
      optimizer_.note_dead_code(function);
    }
  }

  void update_readers(const CallSite& site, MemberSet read) {
    Inst& call = module_[site.call];
    for (Id id : readers_[site.call]) {
      Inst& reader = module_[id];
      if (reader.op == Op::DebugInst) {
        forget_described_value(module_, id);
        continue;
      }
      const Extract extract(reader);
      const MemberSet before = read & ((MemberSet{1} << extract.first_index()) - 1);
      IdList operands{site.call};
      if (!std::has_single_bit(read)) operands.push_back(literal(std::popcount(before)));
      operands.insert(operands.end(), extract.path().begin() + 1, extract.path().end());
      const bool is_whole = operands.size() == 1;
      if (is_whole && !reader.decorations) {
        if (!call.names) call.names = reader.names;
        module_.replace(id, site.call);
        unresolved_.insert(site.caller);
        optimizer_.note_dead_code(module_.function(site.caller));
        continue;
      }
      rewrite(module_, reader, is_whole ? Op::CopyObject : Op::CompositeExtract, operands,
              is_whole ? 0 : literals_from(1));
      if (is_whole) optimizer_.note_change(module_.function(site.caller));
    }
    call.type = module_.type_of(call.callee());
    call.decorations = {};
    if (read == 0) call.names = {};
  }

  // Parameters.

  Id argument(const CallSite& site, uint32_t position) const {
    return Call(module_[site.call]).arguments()[position];
  }

  /// The constant or global variable that all calls pass, or none. Those that pass an undefined
  /// value accept any.
  Id common_argument(const CallSites& sites, uint32_t position) const {
    Id common;
    for (const CallSite& site : sites) {
      const Id value = argument(site, position);
      if (!module_[value].is_global) return {};
      if (!common || module_.op(common) == Op::Undef) common = value;
      if (value != common && module_.op(value) != Op::Undef) return {};
    }
    return common;
  }

  bool is_spelt_out(Id value) const {
    const Inst& inst = module_[value];
    return (inst.op == Op::CompositeConstruct && !inst.decorations) ||
           inst.op == Op::ConstantComposite;
  }

  /// Splitting adds no instruction to a caller that builds the struct.
  bool should_split(Id parameter, const CallSites& sites, uint32_t position, size_t count) const {
    const MemberSet read = read_.get(parameter);
    return read != kWholeValue && count + std::popcount(read) <= kMaxSplitParameters &&
           shape_of(module_, parameter).is_data &&
           std::ranges::all_of(
               sites, [&](const CallSite& site) { return is_spelt_out(argument(site, position)); });
  }

  /// Puts a parameter before this one for each member that is read, and rebuilds the struct.
  Id split(const Function& function, Id parameter, IdList& indices) {
    const Id type = module_.type_of(parameter);
    IdList members(module_[type].args());
    for (uint32_t i = 0; i < members.size(); ++i) {
      if ((read_.get(parameter) >> i & 1) == 0) {
        members[i] = make_undef(module_, members[i]);
        continue;
      }
      members[i] =
          module_.insert_before(parameter, module_.create(Op::FunctionParameter, members[i]));
      indices.push_back(literal(i));
    }
    return module_.emit_before(module_.next(function.body), Op::CompositeConstruct, type, members);
  }

  void note_reads_of_parameters(const Function& function) {
    for (Id id : module_.list(function.body)) {
      const Inst& inst = module_[id];
      inst.for_each_id([&](Id operand) {
        if (MemberSet* read = read_.find(operand)) *read |= members_read_by(module_, inst);
      });
    }
  }

  /// Returns whether the function's code has changed.
  bool trim_parameters(Function& function, const CallSites& sites) {
    read_.clear();
    bool needs_search = optimizer_.census_of(function).has_any(kUnusedParameters);
    for (Id id : module_.list(function.parameters))
      needs_search |= module_.op(module_.type_of(id)) == Op::TypeStruct;
    for (Id id : module_.list(function.parameters)) read_[id] = needs_search ? 0 : kWholeValue;
    if (read_.empty()) return false;
    if (needs_search) note_reads_of_parameters(function);
    const IdList parameters(read_.keys());
    size_t count = parameters.size();
    bool is_trimmed = false;
    bool has_changed_code = false;
    // Going backward keeps the positions of those still to come.
    for (auto position = static_cast<uint32_t>(parameters.size()); position-- > 0;) {
      const Id parameter = parameters[position];
      const bool is_used = read_.get(parameter) != 0;
      if (is_used && !is_plainly_decorated(module_, parameter)) continue;
      IdList members;
      Id value = is_used ? common_argument(sites, position) : Id{};
      if (is_used && !value) {
        if (!should_split(parameter, sites, position, count)) continue;
        value = split(function, parameter, members);
        count += members.size();
      }
      bind_parameter(context_, function, parameter, value);
      module_.unlink(parameter);
      for (const CallSite& site : sites) replace_argument(site, position, members);
      is_trimmed = true;
      has_changed_code |= is_used;
    }
    if (is_trimmed) update_signature(module_, function);
    if (has_changed_code) optimizer_.note_change(function);
    return has_changed_code;
  }

  void replace_argument(const CallSite& site, uint32_t position, const IdList& members) {
    Inst& call = module_[site.call];
    const Id old = argument(site, position);
    IdList operands(call.args().first(1 + position));
    for (Id index : members) operands.push_back(module_[old][index.index]);
    const std::span<const Id> rest = Call(call).arguments().subspan(position + 1);
    operands.insert(operands.end(), rest.begin(), rest.end());
    module_.set_operands(call, operands);
    if (!module_[old].is_global) optimizer_.note_dead_code(module_.function(site.caller));
  }

  Context& context_;
  Module& module_;
  FunctionOptimizer& optimizer_;
  SideTable<MemberSet> read_;  ///< For the parameters of the function in hand.
  /// For each call in the functions that have been scanned, what uses its result.
  SideTable<std::vector<Id>> readers_;
  SparseSet scanned_;
  SparseSet unresolved_;  ///< The callers in which a call has replaced an extract.
};

}  // namespace

void trim_signatures(Context& context, FunctionOptimizer& optimizer) {
  if (context.module.functions.size() < 2 || context.module.has_relaxed_types) return;
  SignatureTrimmer trimmer(context, optimizer);
  for_each_callee(context, optimizer, optimizer.needed_functions(), [&](Id id, CallSites& sites) {
    trimmer.trim(context.module.function(id), sites);
  });
  trimmer.finish();
}

}  // namespace whittle::spirv
