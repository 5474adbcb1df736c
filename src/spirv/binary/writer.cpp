#include "spirv/binary/writer.h"

#include "spirv/binary/encoder.h"
#include "spirv/binary/prepare.h"
#include "spirv/binary/write_function.h"

namespace whittle::spirv {
namespace {

class Writer {
 public:
  explicit Writer(const Module& module) : module_(module), encoder_(module) {}

  // Annotations are encoded last, when it is known which of their targets are left.
  std::vector<uint32_t> write() {
    const Part preamble = encode([&] {
      for (Section section :
           {Section::Capabilities, Section::Extensions, Section::Imports, Section::MemoryModel,
            Section::EntryPoints, Section::ExecutionModes, Section::Sources}) {
        write_section(section);
      }
    });
    const Part globals = encode([&] { write_section(Section::Globals); });
    const Part code = encode([&] {
      for (const Function& function : module_.functions)
        write_function(module_, encoder_, function);
      write_section(Section::Trailer);
    });
    const Part annotations = encode([&] {
      encoder_.write_annotations(&Inst::names);
      write_section(Section::Processed);
      write_section(Section::AliasScopes);
      encoder_.write_annotations(&Inst::decorations);
    });

    std::vector<uint32_t> binary;
    binary.reserve(encoder_.size() + 5);
    binary = {spv::MagicNumber, module_.version, module_.generator, encoder_.bound(), /*schema=*/0};
    for (const Part& part : {preamble, annotations, globals, code}) {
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

  void write_section(Section section) {
    const Id head = module_.section(section);
    if (!module_.is_empty(head)) encoder_.write_run(module_.next(head), /*in_code=*/false);
  }

  const Module& module_;
  Encoder encoder_;
};

}  // namespace

std::vector<uint32_t> write_module(const Module& module) { return Writer(module).write(); }

std::vector<uint32_t> write_snapshot(const Module& module) {
  Module copy(module);
  prepare_for_writing(copy);
  return write_module(copy);
}

}  // namespace whittle::spirv
