#pragma once

// What the transforms of functions that stay calls have in common.

#include <functional>
#include <vector>

#include "spirv/analysis/calls.h"
#include "spirv/context.h"
#include "spirv/passes.h"

namespace whittle::spirv {

using CallSites = std::vector<CallSite>;

/// Calls `visit(function, sites)` for each function whose signature may change: all its calls are
/// known, and carry no decoration that would be lost. Callers come first, so `visit` may optimize
/// the function, or add copies of it, and their calls are met as it leaves them. Functions without
/// calls are removed. Nothing is visited in a module with recursion, nor a function that is as
/// the last round saw it, with all its callers.
void for_each_callee(Context& context, FunctionOptimizer& optimizer, const CallGraph& graph,
                     const std::function<void(Id, CallSites&)>& visit);

/// Whether it has no decoration but RelaxedPrecision.
bool is_plainly_decorated(Module& module, Id id);

/// Whether it is plain data of at most 64 scalars, vectors and aggregates, which registers can
/// hold.
bool is_small_data(const Module& module, Id type);

/// Gives the function the type that its result and parameters now call for.
void update_signature(Module& module, const Function& function);

/// Makes each return give `result(id)`, which may put code before it, or nothing in a function
/// without a result. The function must have its new type.
void rewrite_returns(Module& module, const Function& function, const std::function<Id(Id)>& result);

/// Replaces a parameter's uses with a value that the function can name, or only its debug
/// information with nothing if there is no value. The parameter stays in the list.
void bind_parameter(const Context& context, const Function& function, Id parameter, Id value);

}  // namespace whittle::spirv
