#include "spirv/link/link.h"

#include <set>

#include "spirv/binary/prepare.h"
#include "spirv/binary/reader.h"
#include "spirv/binary/writer.h"
#include "spirv/interface/entry_points.h"
#include "spirv/ir/declarations.h"
#include "spirv/ir/edits.h"
#include "spirv/link/share_globals.h"
#include "spirv/link/symbols.h"
#include "spirv/link/workgroup_sizes.h"
#include "support/error.h"

namespace whittle::spirv {
namespace {

std::unique_ptr<Module> read_input(const LinkInput& input) {
  try {
    return read_module(input.binary);
  } catch (const Error& error) {
    throw Error(input.name + ": " + error.what());
  }
}

/// Copies all of `part` into `whole`, with its ids moved past those in use.
LinkedPart append_module(Module& whole, const Module& part, const std::string& name) {
  const uint32_t offset = whole.id_limit() - 1;
  const auto moved = [offset](Id id) { return id ? Id{id.index + offset} : id; };
  for (uint32_t index = 1; index < part.id_limit(); ++index) {
    Inst& inst = whole[whole.allocate()] = part[Id{index}];
    whole.set_operands(inst, Operands(inst.args()));
    inst.for_each_id([&](Id& operand) { operand = moved(operand); });
    // A location's parts are ids, though marked as literals since they may be absent.
    if (inst.op == Op::Location) std::ranges::transform(inst.args(), inst.operands, moved);
    for (Id* field :
         {&inst.type, &inst.prev, &inst.next, &inst.decorations, &inst.names, &inst.location}) {
      *field = moved(*field);
    }
  }
  for (size_t index = 0; index < kSectionCount; ++index) {
    const auto section = static_cast<Section>(index);
    const Id head = moved(part.section(section));
    if (whole.is_empty(head)) continue;
    whole.move_before(whole.section(section), whole.next(head), whole.prev(head));
  }
  for (Function function : part.functions) {
    for (Id* field : {&function.id, &function.parameters, &function.variables, &function.body}) {
      *field = moved(*field);
    }
    whole.functions.push_back(function);
  }
  whole.traits_seen |= part.traits_seen;
  whole.is_kernel |= part.is_kernel;
  whole.has_volatile_memory |= part.has_volatile_memory;
  whole.version = std::max(whole.version, part.version);
  return {name, Id{offset + 1}, moved(find_workgroup_size(part))};
}

void resolve_everywhere(Module& module) {
  for (uint32_t index = 1; index < module.id_limit(); ++index) {
    Inst& inst = module[Id{index}];
    inst.type = module.resolve(inst.type);
    module.resolve_operands(inst);
  }
}

void check_preamble(const Module& module) {
  uint32_t memory_models = 0;
  for (Id id : module.list(Section::MemoryModel)) memory_models += module.op(id) == Op::MemoryModel;
  if (memory_models > 1) throw Error("the modules' addressing or memory models differ");

  std::set<std::pair<spv::ExecutionModel, std::string_view>> entry_points;
  for (Id id : module.list(Section::EntryPoints)) {
    if (module.op(id) != Op::EntryPoint) continue;
    const EntryPoint entry(module[id]);
    if (entry_points.emplace(entry.stage(), entry.name()).second) continue;
    throw Error("two entry points of one stage are called '" + std::string(entry.name()) + "'");
  }
}

std::vector<uint32_t> link_into(Module& whole, std::span<const LinkInput> inputs,
                                const LinkOptions& options) {
  std::vector<LinkedPart> parts;
  for (const LinkInput& input : inputs) {
    const std::unique_ptr<Module> part = read_input(input);
    if (whole.version != 0 && whole.version != part->version && !options.uses_highest_version) {
      throw Error(input.name + " and " + inputs.front().name +
                  " have different SPIR-V versions; see --use-highest-version");
    }
    parts.push_back(append_module(whole, *part, input.name));
  }
  share_globals(whole);
  resolve_everywhere(whole);
  check_preamble(whole);
  // What follows may ask for a type or constant, and must find the one that is there.
  for (Id id : whole.list(Section::Globals)) whole.intern_existing(id);
  resolve_symbols(whole, options);
  resolve_everywhere(whole);
  // An import may have become a variable of a later module.
  if (!order_globals(whole)) {
    throw Error("the initializers of some variables need each other, which one module cannot hold");
  }

  const auto is_declaration = [&](const Function& function) {
    return whole.is_empty(function.body);
  };
  std::ranges::stable_partition(whole.functions, is_declaration);
  whole.reindex_functions();
  // An entry point now reaches variables through other modules' functions too.
  complete_interfaces(whole);
  confine_workgroup_sizes(whole, parts);
  prepare_for_writing(whole);
  return write_module(whole);
}

}  // namespace

std::vector<uint32_t> link(std::span<const LinkInput> inputs, const LinkOptions& options) {
  size_t words = 0;
  for (const LinkInput& input : inputs) words += input.binary.size() / sizeof(uint32_t);
  return with_enough_room([&](uint32_t least_room) {
    Module whole(/*reserved_ids=*/1, words, least_room);
    return link_into(whole, inputs, options);
  });
}

}  // namespace whittle::spirv
