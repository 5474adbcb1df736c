#include "spirv/binary/writer.h"

#include "spirv/binary/encoder.h"
#include "spirv/binary/write_function.h"
#include "spirv/ir/annotations.h"
#include "spirv/ir/types.h"

namespace whittle::spirv {
namespace {

class Writer {
 public:
  explicit Writer(Module& module) : module_(module), encoder_(module) {}

  // The parts are encoded in an order in which each knows what it needs, and then put in SPIR-V's.
  std::vector<uint32_t> write() {
    const Part preamble = encode([&] {
      for (Section section :
           {Section::Capabilities, Section::Extensions, Section::Imports, Section::MemoryModel,
            Section::EntryPoints, Section::ExecutionModes, Section::Sources}) {
        write_after(module_.section(section), section);
      }
    });
    const Id globals_head = module_.section(Section::Globals);
    const Part globals = encode([&] { write_after(globals_head, Section::Globals); });
    const Id last_global = module_.prev(globals_head);
    const Part code = encode([&] {
      for (const Function& function : module_.functions)
        write_function(module_, encoder_, function);
      write_after(module_.section(Section::Trailer), Section::Trailer);
    });
    const Part late_globals = encode([&] { write_after(last_global, Section::Globals); });
    const Part annotations = encode([&] {
      write_annotations(&Inst::names);
      write_after(module_.section(Section::Processed), Section::Processed);
      write_after(module_.section(Section::AliasScopes), Section::AliasScopes);
      write_annotations(&Inst::decorations);
    });

    std::vector<uint32_t> binary;
    binary.reserve(encoder_.size() + 5);
    binary = {spv::MagicNumber, module_.version, module_.generator, encoder_.bound(), /*schema=*/0};
    for (const Part& part : {preamble, annotations, globals, late_globals, code}) {
      const std::span<const uint32_t> words = encoder_.words(part.from, part.to);
      binary.insert(binary.end(), words.begin(), words.end());
    }
    return binary;
  }

 private:
  struct Part {
    size_t from;
    size_t to;
  };

  template <typename Write>
  Part encode(const Write& write) {
    const size_t from = encoder_.size();
    write();
    encoder_.locate({}, /*in_code=*/false);
    return {from, encoder_.size()};
  }

  void write_after(Id position, Section section) {
    for (Id id : module_.between(position, module_.section(section))) {
      Inst& inst = module_[id];
      // Nothing may be loaded through an undefined one, even in code that never runs.
      if (inst.op == Op::Undef && is_variable_pointer(inst.type)) inst.op = Op::ConstantNull;
      encoder_.locate(inst.location, /*in_code=*/false);
      encoder_.write(id);
    }
  }

  bool is_variable_pointer(Id type) const {
    using enum spv::Capability;
    if (!is_pointer(module_, type)) return false;
    switch (storage_class(module_, type)) {
      case spv::StorageClass::StorageBuffer:
        return module_.declares(VariablePointers) ||
               module_.declares(VariablePointersStorageBuffer);
      case spv::StorageClass::Workgroup: return module_.declares(VariablePointers);
      default: return false;
    }
  }

  void write_annotations(Id Inst::* list) {
    for (Id target : encoder_.annotated()) {
      const Id newest = module_[target].*list;
      if (!newest) continue;
      if (!module_[newest].link()) {
        encoder_.write_annotation(newest, target);
        continue;
      }
      for (Id node : annotation_nodes(module_, newest)) {
        encoder_.write_annotation(node, target);
      }
    }
  }

  Module& module_;
  Encoder encoder_;
};

}  // namespace

std::vector<uint32_t> write_module(Module& module) { return Writer(module).write(); }

}  // namespace whittle::spirv
