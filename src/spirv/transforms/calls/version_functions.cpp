#include "spirv/transforms/calls/version_functions.h"

#include <map>

#include "spirv/ir/debug_info.h"
#include "spirv/ir/declaration_views.h"
#include "spirv/ir/regions.h"
#include "spirv/transforms/calls/call_sites.h"
#include "spirv/transforms/calls/residual_size.h"

namespace whittle::spirv {
namespace {

/// For speed, a copy is made whatever the others need if at most this part of the function is left.
constexpr uint32_t kSmallShare = 4;
/// Weighing looks at so many instructions for each one of the module, and no more.
constexpr int64_t kWeighingSteps = 16;

/// The calls that pass the same constants for the parameters that decide branches.
struct Version {
  Bindings bindings;
  CallSites sites;
  Residual left;
};

class Versioner {
 public:
  Versioner(Context& context, FunctionOptimizer& optimizer)
      : context_(context),
        module_(context.module),
        optimizer_(optimizer),
        steps_left_(kWeighingSteps * module_.id_limit()) {}

  /// Leaves in `sites` the calls that stay with the original.
  void visit(Id id, CallSites& sites) {
    if (FunctionDecl(module_[id]).has(spv::FunctionControlMask::DontInline)) return;
    const auto passes_constants = [&](const CallSite& site) {
      return !constant_arguments(module_, Call(module_[site.call])).empty();
    };
    if (std::ranges::none_of(sites, passes_constants)) return;
    const uint32_t size = optimizer_.optimize(module_.function(id));
    const Influence influence = influence_of_parameters(module_, module_.function(id));
    std::vector<Version> versions =
        group(sites, bindable_parameters(module_.function(id), influence.deciding));
    // Two copies that each keep half are no smaller than the original.
    if (versions.size() == 1 ? versions.front().bindings.empty() : influence.removable <= size / 2)
      return;
    Residual total;
    for (Version& version : versions) {
      if (steps_left_ < 0) return;
      version.left = version.bindings.empty() ? Residual{size}
                                              : residual_size(context_, module_.function(id),
                                                              version.bindings, steps_left_);
      total.size += version.left.size;
      total.callees_after += version.left.callees_after;
      total.callees_before = std::max(total.callees_before, version.left.callees_before);
    }
    const uint64_t described =
        context_.has_debug_info ? debug_size(module_, module_.function(id)) : 0;
    sites.clear();
    for (const Version& version : versions) {
      const bool is_small = shrinks(version.left, size, kSmallShare) && !context_.favours_size();
      // The copy has the size of the whole until it is optimized.
      if (!version.bindings.empty() && (shrinks(total, size, 1) || is_small) &&
          context_.may_grow_by(size + described)) {
        make_version(id, version);
      } else {
        sites.insert(sites.end(), version.sites.begin(), version.sites.end());
      }
    }
  }

 private:
  /// Whether less than one part in `share` is left, of the function alone or with its callees.
  static bool shrinks(const Residual& left, uint32_t size, uint64_t share) {
    return left.size * share < size ||
           (left.size + left.callees_after) * share < size + left.callees_before;
  }

  uint64_t bindable_parameters(const Function& function, uint64_t bindable) const {
    uint64_t bit = 1;
    for (Id id : module_.list(function.parameters)) {
      if (!is_plainly_decorated(module_, id) || !shape_of(module_, id).is_data) bindable &= ~bit;
      bit <<= 1;
    }
    return bindable;
  }

  std::vector<Version> group(const CallSites& sites, uint64_t bindable) const {
    std::vector<Version> versions;
    std::map<Bindings, size_t> numbers;
    for (const CallSite& site : sites) {
      Bindings bindings = constant_arguments(module_, Call(module_[site.call]));
      std::erase_if(bindings, [&](const Binding& binding) {
        return binding.position >= 64 || (bindable >> binding.position & 1) == 0;
      });
      const auto [entry, is_new] = numbers.try_emplace(bindings, versions.size());
      if (is_new) versions.push_back({std::move(bindings), {}, {}});
      versions[entry->second].sites.push_back(site);
    }
    return versions;
  }

  /// Gives the function's code the constants, in place of the parameter or of parts of it.
  void bind(const Function& function, Id parameter, std::span<const Binding> bindings) {
    if (bindings.front().path.empty()) {
      return bind_parameter(context_, function, parameter, Id{bindings.front().constant});
    }
    const Id type = module_.type_of(parameter);
    const Id filled = module_.create(Op::CopyObject, type, {parameter});
    bind_parameter(context_, function, parameter, filled);
    const Id start = module_.insert_after(function.body, filled);
    for (const Binding& binding : bindings) {
      const Id& so_far = Unary(module_[filled]).operand();
      IdList operands{Id{binding.constant}, so_far};
      for (uint32_t index : binding.path) operands.push_back(literal(index));
      module_.set(so_far, module_.emit_before(start, Op::CompositeInsert, type, operands,
                                              literals_from(2)));
    }
  }

  Function& copy_of(Id original) {
    Function& copy = module_.add_function(module_.clone(original));
    const Function& source = module_.function(original);
    Cloner cloner(module_);
    for (Id Function::* list : {&Function::parameters, &Function::variables, &Function::body}) {
      cloner.copy(source.*list, source.*list, copy.*list);
    }
    cloner.finish();
    for (Id id : module_.list(copy.body)) {
      if (is_debug(module_[id], DebugOp::FunctionDefinition)) module_.unlink(id);
    }
    return copy;
  }

  void make_version(Id original, const Version& version) {
    context_.remark(Transform::VersionFunctions, true, version.sites.front().call, [&] {
      return "made a copy of " + context_.describe("function", original) +
             " for the constants of this call";
    });
    Function& copy = copy_of(original);
    uint32_t position = 0;
    for (Id parameter : module_.list(copy.parameters)) {
      const auto own =
          std::ranges::equal_range(version.bindings, position++, {}, &Binding::position);
      if (!own.empty()) bind(copy, parameter, own);
    }
    for (const CallSite& site : version.sites) {
      module_.set(Call(module_[site.call]).callee(), copy.id);
    }
    optimizer_.optimize(copy);
  }

  Context& context_;
  Module& module_;
  FunctionOptimizer& optimizer_;
  int64_t steps_left_;
};

}  // namespace

void version_functions(Context& context, FunctionOptimizer& optimizer) {
  if (context.module.functions.size() < 2 || !context.is_on(Transform::PruneBranches)) return;
  Versioner versioner(context, optimizer);
  for_each_callee(context, optimizer, optimizer.needed_functions(),
                  [&](Id id, CallSites& sites) { versioner.visit(id, sites); });
}

}  // namespace whittle::spirv
