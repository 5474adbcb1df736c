#include "llvm/printer.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/ModuleSlotTracker.h>

namespace whittle::plugin {
namespace {

class Printer {
 public:
  Printer(llvm::Module& module, ModuleValues& values, llvm::raw_ostream& out)
      : values_(values), out_(out), numbering_(&module), makers_numbering_(&module) {}

  /// Leaves out a place that another one of the same type includes.
  void print_fields() {
    Domain& domain = values_.domain();
    std::vector<Memory::Field> fields = domain.memory().fields();
    llvm::stable_sort(fields, [](const Memory::Field& a, const Memory::Field& b) {
      return std::pair(a.address.object, a.address.offsets.low()) <
             std::pair(b.address.object, b.address.offsets.low());
    });
    for (const Memory::Field& field : fields) {
      const auto same_object =
          std::ranges::equal_range(fields, field.address.object, {},
                                   [](const Memory::Field& one) { return one.address.object; });
      const auto includes = [&](const Memory::Field& other) {
        return other.type == field.type && other.address.offsets.contains(field.address.offsets) &&
               (other.address.offsets != field.address.offsets || &other < &field);
      };
      if (std::ranges::any_of(same_object, includes)) continue;
      Memory::Signals unused;
      const bool is_global =
          llvm::isa<llvm::GlobalValue>(domain.objects()[field.address.object].origin);
      print_set((is_global ? "global " : "field ") + place(field.address),
                domain.memory().load(field.address, *field.type, unused), field.type);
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
      if (!is_telling(known.element(value)) || llvm::isa<llvm::AllocaInst>(value)) return;
      print_set("  " + name(value), known.element(value), value.getType());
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

  /// An object on the stack or the heap goes by the function and the instruction that make it.
  std::string object_name(ObjectId id) {
    const llvm::Value* origin = values_.domain().objects()[id].origin;
    if (origin == nullptr) return id == ObjectId::kNull ? "null" : "outside";
    const auto* maker = llvm::dyn_cast<llvm::Instruction>(origin);
    if (maker == nullptr) return name(*origin);
    const auto [entry, is_new] = object_names_.try_emplace(maker);
    if (is_new) {
      makers_numbering_.incorporateFunction(*maker->getFunction());
      llvm::raw_string_ostream stream(entry->second);
      stream << name(*maker->getFunction()) << ":";
      maker->printAsOperand(stream, /*PrintType=*/false, makers_numbering_);
    }
    return entry->second;
  }

  std::string place(const Address& address) {
    const Offsets& offsets = address.offsets;
    std::string text = object_name(address.object);
    const int64_t first = offsets.low() == -kUnbounded ? offsets.phase() : offsets.low();
    if (first != 0) text += (first > 0 ? "+" : "") + llvm::itostr(first);
    if (!offsets.is_exact()) text += "+" + llvm::itostr(offsets.stride()) + "n";
    return address.may_be_twin ? text + " or a twin" : text;
  }

  bool is_telling(ValueSet set) const {
    return set != ValueSet::kAnything && set != values_.domain().pointers().outside();
  }

  void print_set(const std::string& subject, ValueSet set, const llvm::Type* type) {
    if (!is_telling(set)) return;
    Domain& domain = values_.domain();
    std::vector<llvm::APInt> integers;
    std::vector<std::string> texts;
    for (Domain::Member member : domain.integers(set)) {
      integers.push_back(domain.integer(member, type->getIntegerBitWidth()));
    }
    for (Domain::Member member : domain.pointers().members(set)) {
      texts.push_back(place(domain.pointers().address(member)));
    }
    if (set == Domain::kUndefined) texts.emplace_back("undef");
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
  llvm::ModuleSlotTracker makers_numbering_;
  llvm::DenseMap<const llvm::Instruction*, std::string> object_names_;
};

}  // namespace

void print_values(llvm::Module& module, ModuleValues& values, llvm::raw_ostream& out) {
  Printer printer(module, values, out);
  printer.print_fields();
  for (const llvm::Function& function : module) {
    if (!function.isDeclaration()) printer.print_function(function);
  }
}

}  // namespace whittle::plugin
