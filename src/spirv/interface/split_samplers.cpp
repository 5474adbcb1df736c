#include "spirv/interface/split_samplers.h"

#include "spirv/analysis/users.h"
#include "spirv/interface/parts.h"
#include "spirv/ir/declarations.h"
#include "spirv/ir/edits.h"
#include "spirv/ir/side_table.h"
#include "spirv/ir/traversal.h"
#include "spirv/transforms/localize_handles.h"
#include "support/error.h"

namespace whittle::spirv {
namespace {

struct Pair {
  Id image;
  Id sampler;
};

class SamplerSplitter {
 public:
  explicit SamplerSplitter(Module& module) : module_(module), pairs_(module) {}

  void run() {
    split_types();
    if (pairs_.empty()) return;
    for (Id variable : global_variables(module_)) {
      if (!pairs_.contains(module_.type_of(variable))) continue;
      const Pair pair = split(variable, variable);
      replace_with_parts(module_, variable, {pair.image, pair.sampler});
    }
    for (Function& function : module_.functions) split_parameters(function);
    for_each_in_bodies(module_, [&](Id id, Inst& inst) { visit(id, inst); });
    for (Id id : originals_) erase(module_, id);
    for (Function& function : module_.functions) {
      module_.resolve_list(function.body);
      localize_handles(module_, function);
    }
    erase_unused(module_, handles_);
    finish_edits(module_);
  }

 private:
  void split_types() {
    for (Id id : module_.list(Section::Globals)) {
      if (module_.op(id) == Op::TypeSampledImage) {
        pairs_[id] = {SampledImageType(module_[id]).image(),
                      find_or_add_type(module_, Op::TypeSampler)};
      } else if (is_array_type(module_, id) && pairs_.contains(element_type(module_, id))) {
        const Pair element = pairs_.get(element_type(module_, id));
        pairs_[id] = {array_like(module_, id, element.image),
                      array_like(module_, id, element.sampler)};
      } else if (const Pair* target = pairs_.find(pointee(module_, id))) {
        constexpr auto kStorage = spv::StorageClass::UniformConstant;
        if (storage_class(module_, id) != kStorage) continue;
        const Pair pointers{pointer_type(module_, kStorage, target->image),
                            pointer_type(module_, kStorage, target->sampler)};
        pairs_[id] = pointers;
      }
    }
  }

  /// Puts two copies of an instruction before `position`, one for each half of its type.
  Pair split(Id id, Id position) {
    const Pair types = *pairs_.find(module_.type_of(id));
    const std::string name(name_of(module_, id));
    const auto half = [&](Id Pair::* part, const char* suffix) {
      const Id copy = module_.insert_before(position, module_.clone(id));
      module_[copy].type = types.*part;
      module_[copy].for_each_id([&](Id& operand) {
        if (const Pair* pair = pairs_.find(operand)) operand = pair->*part;
      });
      if (!name.empty()) set_name(module_, copy, name + suffix);
      return copy;
    };
    return pairs_[id] = {half(&Pair::image, "_image"), half(&Pair::sampler, "_sampler")};
  }

  /// Makes a handle from its halves, under its old id. A pointer or array has no users left, and
  /// goes.
  void recombine(Id id, Pair pair) {
    if (module_.op(module_.type_of(id)) != Op::TypeSampledImage) return originals_.push_back(id);
    rewrite(module_, module_[id], Op::SampledImage, {pair.image, pair.sampler});
    // The loads stay even if unused, so that --resolve-binding-conflicts gives both halves a place.
    handles_.push_back(id);
  }

  void split_parameters(Function& function) {
    IdList combined;
    for (Id id : module_.list(function.parameters)) {
      if (pairs_.contains(module_.type_of(id))) combined.push_back(id);
    }
    if (combined.empty()) return;
    for (Id id : combined) {
      recombine(id, split(id, id));
      const Id entry = function.keeps_blocks ? module_.next(function.body) : function.body;
      if (module_.op(id) == Op::SampledImage && !module_.is_empty(function.body)) {
        module_.unlink(id);
        module_.insert_after(entry, id);
      }
    }
    IdList signature{module_.type_of(function.id)};
    for (Id id : module_.list(function.parameters)) {
      if (!pairs_.contains(id)) signature.push_back(module_.type_of(id));
    }
    module_.set(FunctionDecl(module_[function.id]).signature(),
                module_.intern(Op::TypeFunction, {}, signature));
  }

  void visit(Id id, Inst& inst) {
    module_.resolve_operands(inst);
    const bool passes_on =
        is_access_chain(inst.op) || inst.op == Op::Load || inst.op == Op::CopyObject;
    if (inst.op == Op::SampledImage) {
      pairs_[id] = {SampledImage(inst).image(), SampledImage(inst).sampler()};
    } else if (passes_on && pairs_.contains(Unary(inst).operand()) && pairs_.contains(inst.type)) {
      recombine(id, split(id, id));
    } else if (inst.op == Op::Image && pairs_.contains(Unary(inst).operand())) {
      module_.replace(id, pairs_.find(Unary(inst).operand())->image);
    } else if (inst.op == Op::FunctionCall) {
      split_arguments(inst);
    } else if (inst.op != Op::DebugInst) {
      const bool keeps = is_one_of(inst.op, Op::Store, Op::Phi, Op::Select, Op::ReturnValue,
                                   Op::CompositeConstruct, Op::CompositeInsert);
      inst.for_each_id([&](Id operand) {
        if (pairs_.contains(operand) && (keeps || module_.op(operand) != Op::SampledImage))
          refuse(inst);
      });
    }
  }

  void split_arguments(Inst& call) {
    IdList operands{call.callee()};
    for (Id argument : Call(call).arguments()) {
      if (const Pair* pair = pairs_.find(argument)) {
        operands.push_back(pair->image);
        operands.push_back(pair->sampler);
      } else {
        if (pairs_.contains(module_.type_of(argument))) refuse(call);
        operands.push_back(argument);
      }
    }
    module_.set_operands(call, operands);
  }

  [[noreturn]] static void refuse(const Inst& user) {
    throw Error("a combined image and sampler that Op" + std::string(name(user.op)) +
                " uses cannot be split; run --legalize-hlsl first");
  }

  Module& module_;
  SideTable<Pair> pairs_;  ///< Of types and of values.
  std::vector<Id> originals_;
  std::vector<Id> handles_;
};

}  // namespace

void split_combined_samplers(Module& module) { SamplerSplitter(module).run(); }

}  // namespace whittle::spirv
