#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "sil/ir/module.h"
#include "sil/text/builder.h"

/// What the parts of differentiation share for writing new functions.
namespace whittle::sil::autodiff {

using Values = std::vector<Value*>;

/// Throws the Error that the user sees.
[[noreturn]] void fail(const SourceLocation& place, std::string_view message);

/// Whether the function comes from another module, even if its body is shown.
bool is_library(const Function& function);
/// Whether the function can be copied and given other parameters: it has a body in ownership SSA,
/// and is neither generic, asynchronous nor a coroutine.
bool is_ordinary(const Function& function);

/// Adds a private function without a body. Only `parameters`, `results` and `error` are read.
Function* declare(Module& module, std::string_view stem, const FunctionType& signature);
Function* declare(Module& module, std::string_view stem, Type type);
/// Adds the entry block and returns its arguments.
Values begin_body(Function& function);
void return_nothing(Builder& builder);

/// Calls a function of WhittleDiff, by its name without `whittle_`.
Value* call_runtime(Builder& builder, std::string_view name, const Values& arguments,
                    const std::vector<Type>& substitutions = {});
Value* call(Builder& builder, const Function& callee, const Values& arguments,
            const std::vector<Type>& substitutions = {});
/// Makes a call like `model`, an `apply` or a `try_apply`, to another function.
Instruction* call_like(Builder& builder, const Instruction& model, const Function& callee,
                       const Values& arguments, const std::vector<Block*>& successors);
/// An owned closure of the given type. It copies the captures, or on the stack borrows them.
Value* make_closure(Builder& builder, const Function& function, const Values& captures,
                    std::string_view type, bool is_on_stack = false);

/// A value for a consuming use: a copy, unless it has no ownership.
Value* take(Builder& builder, Value* value);
Value* allocate(Builder& builder, Type type);
void deallocate(Builder& builder, Value* slot);
void destroy_at(Builder& builder, Value* address);
/// `qualifier` is left out where the value is trivial.
Value* load(Builder& builder, std::string_view qualifier, Value* address);
void initialize(Builder& builder, Value* address, Value* value);

/// Owned values that generated code uses freely and never consumes.
class Temporaries {
 public:
  Value* keep(Value* value);
  /// Call it once the function is complete. An early end keeps arrays uniquely referenced.
  void destroy_after_last_uses();

 private:
  Values owned_;
};

/// A copy of a function's body in another function, without its debug values.
class BodyCopy {
 public:
  /// Appends to the entry block of `target`. `arguments` stand for those of `source`.
  BodyCopy(Function& source, Function& target, const Values& arguments);

  Value* operator[](const Value* value) const;
  Block* operator[](const Block* block) const { return blocks_[block->id]; }
  Instruction* operator[](const Instruction* original) const { return instructions_[original->id]; }
  /// Redirects the uses of the copy of `original`, and later look-ups.
  void replace(const Value* original, Value* replacement);

 private:
  Function& target_;
  Values values_;
  std::vector<Block*> blocks_;
  std::vector<Instruction*> instructions_;
};

}  // namespace whittle::sil::autodiff
