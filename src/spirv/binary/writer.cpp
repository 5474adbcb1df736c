#include "spirv/binary/writer.h"

#include "spirv/binary/encoder.h"
#include "spirv/binary/prepare.h"
#include "spirv/binary/write_function.h"

namespace whittle::spirv {

std::vector<uint32_t> write_module(const Module& module) {
  using enum Section;
  Encoder encoder(module);
  const auto write_sections = [&](std::initializer_list<Section> sections) {
    for (Section section : sections) {
      const Id head = module.section(section);
      if (!module.is_empty(head)) encoder.write_run(module.next(head), /*in_code=*/false);
    }
  };
  // Gives the range of the words that were written since the previous part ended.
  size_t written = encoder.size();
  const auto end_part = [&] {
    encoder.locate({}, /*in_code=*/false);
    return std::pair(std::exchange(written, encoder.size()), encoder.size());
  };

  write_sections(
      {Capabilities, Extensions, Imports, MemoryModel, EntryPoints, ExecutionModes, Sources});
  const auto preamble = end_part();
  write_sections({Globals});
  const auto globals = end_part();
  for (const Function& function : module.functions) write_function(module, encoder, function);
  write_sections({Trailer});
  const auto code = end_part();
  // Annotations are encoded last, when it is known which of their targets are left.
  encoder.write_annotations(&Inst::names);
  write_sections({Processed, AliasScopes});
  encoder.write_annotations(&Inst::decorations);
  const auto annotations = end_part();

  std::vector<uint32_t> binary;
  binary.reserve(encoder.size() + 5);
  binary = {spv::MagicNumber, module.version, module.generator, encoder.bound(), /*schema=*/0};
  for (const auto& [from, to] : {preamble, annotations, globals, code}) {
    const std::span<const uint32_t> words = encoder.words(from, to);
    binary.insert(binary.end(), words.begin(), words.end());
  }
  return binary;
}

std::vector<uint32_t> write_snapshot(const Module& module) {
  return with_enough_room([&](uint32_t least_room) {
    Module copy(module, least_room);
    prepare_for_writing(copy);
    return write_module(copy);
  });
}

}  // namespace whittle::spirv
