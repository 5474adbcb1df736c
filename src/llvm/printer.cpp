#include "llvm/printer.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/ModuleSlotTracker.h>

namespace whittle::plugin {
namespace {

class Printer {
 public:
  Printer(llvm::Module& module, ModuleValues& values, llvm::raw_ostream& out)
      : values_(values), out_(out), numbering_(&module) {}

  void print_slots() {
    for (auto [index, slot] : llvm::enumerate(values_.slots())) {
      print_set("global " + place(*slot.global, slot.offsets), values_.slot_set(index), slot.type);
    }
  }

  void print_function(const llvm::Function& function) {
    const FunctionValues known = values_.of(function);
    out_ << "function " << name(function);
    if (!known.runs(function.getEntryBlock())) {
      out_ << " never runs\n";
      return;
    }
    out_ << "\n";
    numbering_.incorporateFunction(function);
    const auto print_value = [&](const llvm::Value& value) {
      if (known.set(value) == ValueSet::kAnything) return;
      print_set("  " + name(value), known.set(value), value.getType());
    };
    llvm::for_each(function.args(), print_value);
    for (const llvm::BasicBlock& block : function) {
      if (known.runs(block)) {
        llvm::for_each(block, print_value);
      } else {
        out_ << "  block " << name(block) << " never runs\n";
      }
    }
    if (function.getReturnType()->isIntOrPtrTy()) {
      print_set("  result", known.result(), function.getReturnType());
    }
  }

 private:
  std::string name(const llvm::Value& value) {
    std::string text;
    llvm::raw_string_ostream stream(text);
    value.printAsOperand(stream, /*PrintType=*/false, numbering_);
    return text;
  }

  std::string place(const llvm::GlobalObject& object, OffsetPattern offsets) {
    std::string text = name(object);
    if (offsets.offset != 0) text += (offsets.offset > 0 ? "+" : "") + llvm::itostr(offsets.offset);
    if (offsets.stride != 0) text += "+" + llvm::itostr(offsets.stride) + "n";
    return text;
  }

  void print_set(const std::string& subject, ValueSet set, const llvm::Type* type) {
    if (set == ValueSet::kAnything) return;
    Domain& domain = values_.domain();
    std::vector<llvm::APInt> integers;
    std::vector<std::string> texts;
    for (Domain::Member member : domain.sets().members(set)) {
      if (type->isIntegerTy()) {
        integers.push_back(domain.integer(member, type->getIntegerBitWidth()));
      } else {
        const auto& [object, offsets, may_be_twin] = domain.address(member);
        texts.push_back(object == nullptr ? "null" : place(*object, offsets));
        if (may_be_twin) texts.back() += " or a twin";
      }
    }
    llvm::sort(texts);
    const bool is_signed = !type->isIntegerTy(1);
    llvm::sort(integers,
               [&](const auto& a, const auto& b) { return is_signed ? a.slt(b) : a.ult(b); });
    for (const llvm::APInt& integer : integers)
      texts.push_back(llvm::toString(integer, 10, is_signed));
    out_ << subject << " = {" << llvm::join(texts, ", ") << "}\n";
  }

  ModuleValues& values_;
  llvm::raw_ostream& out_;
  llvm::ModuleSlotTracker numbering_;
};

}  // namespace

void print_values(llvm::Module& module, ModuleValues& values, llvm::raw_ostream& out) {
  Printer printer(module, values, out);
  printer.print_slots();
  for (const llvm::Function& function : module) {
    if (!function.isDeclaration()) printer.print_function(function);
  }
}

}  // namespace whittle::plugin
