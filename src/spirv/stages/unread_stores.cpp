#include "spirv/stages/unread_stores.h"

#include <set>

#include "spirv/analysis/pointers.h"
#include "spirv/ir/traversal.h"
#include "spirv/stages/varyings.h"
#include "support/error.h"

namespace whittle::spirv {
namespace {

/// Built-ins, or members of a payload.
using Fields = std::set<uint32_t>;

/// The members of its struct that a pointer may reach, past so many array indices.
std::vector<uint32_t> members_reached(const Module& module, Id pointer, Id type, size_t skipped) {
  const IdList path = path_of(module, pointer);
  if (path.size() > skipped) {
    return {static_cast<uint32_t>(integer_value(module, path[skipped]).value_or(0))};
  }
  const auto all = std::views::iota(0U, uint32_t{module[type].count});
  return {all.begin(), all.end()};
}

/// A user's varying counts as `kNoIndex`.
Fields built_ins_reached(const Module& module, Id pointer) {
  const Id variable = root_of(module, pointer);
  if (const auto built_in = decoration_value(module, variable, spv::Decoration::BuiltIn)) {
    return {*built_in};
  }
  const Id held = value_type(module, variable);
  const bool is_arrayed = is_array_type(module, held);
  const Id block = is_arrayed ? element_type(module, held) : held;
  if (module.op(block) != Op::TypeStruct) return {kNoIndex};
  const auto built_ins = member_decorations(module, block, spv::Decoration::BuiltIn);
  Fields fields;
  for (const uint32_t member : members_reached(module, pointer, block, is_arrayed ? 1 : 0)) {
    fields.insert(built_ins[member].value_or(kNoIndex));
  }
  return fields;
}

Fields payload_members_reached(const Module& module, Id pointer) {
  const Id type = value_type(module, root_of(module, pointer));
  if (module.op(type) != Op::TypeStruct) return {0};
  const std::vector<uint32_t> members = members_reached(module, pointer, type, 0);
  return {members.begin(), members.end()};
}

using FieldsReached = Fields (*)(const Module& module, Id pointer);

/// Adds the fields that the stage may read to `read`, and returns its plain stores.
IdList find_field_stores(const ShaderStage& stage, spv::StorageClass storage, FieldsReached reached,
                         Fields& read) {
  const Module& module = stage.module;
  const IdList variables = stage.variables(storage);
  IdList stores;
  for_each_in_bodies(module, [&](Id id, const Inst& inst) {
    if (is_access_chain(inst.op) ||
        is_one_of(inst.op, Op::CopyObject, Op::DebugInst, Op::EmitMeshTasksEXT)) {
      return;
    }
    inst.for_each_id([&](const Id& pointer) {
      const Id root = root_of(module, pointer);
      if (!module[root].is_global || std::ranges::count(variables, root) == 0) return;
      const bool must_stay =
          stage.shares(root) || has_trait_within(module, root, kInvariant | kVolatile);
      if (inst.op == Op::Store && &pointer == &inst.pointer() && !inst.is_pinned && !must_stay) {
        stores.push_back(id);
      } else {
        // An instruction that is not known may reach all of the variable.
        const bool keeps_to_pointer = MemoryAccess::matches(inst.op) || is_atomic(inst.op);
        read.merge(reached(module, keeps_to_pointer ? pointer : root));
      }
    });
  });
  return stores;
}

/// Removes the stores all of whose fields are removable, and read by neither stage.
void remove_field_stores(ShaderStage& producer, spv::StorageClass written,
                         const ShaderStage& consumer, spv::StorageClass read_as,
                         FieldsReached reached, bool (*is_removable)(uint32_t field)) {
  if (!producer.context.is_on(Transform::RemoveVaryings)) return;
  Module& module = producer.module;
  Fields read;
  // One module may hold both stages, so the consumer's stores are no candidates.
  find_field_stores(consumer, read_as, reached, read);
  const auto is_unread = [&](uint32_t field) {
    return is_removable(field) && !read.contains(field);
  };
  for (Id store : find_field_stores(producer, written, reached, read)) {
    if (!std::ranges::all_of(reached(module, module[store].pointer()), is_unread)) continue;
    producer.context.remark(Transform::RemoveVaryings, true, store, [&] {
      return "removed a store that " + std::string(consumer.name) + " does not read";
    });
    module.unlink(store);
  }
}

bool is_only_passed_on(uint32_t built_in) {
  using enum spv::BuiltIn;
  return is_one_of(static_cast<spv::BuiltIn>(built_in), Position, PointSize, ClipDistance,
                   CullDistance);
}

constexpr auto kPayload = spv::StorageClass::TaskPayloadWorkgroupEXT;

/// Empty if the stage has none, or if its type cannot be told.
std::string payload_type(const ShaderStage& stage) {
  const IdList variables = stage.variables(kPayload);
  if (variables.size() != 1 || stage.module.op(variables[0]) != Op::Variable) return {};
  std::string type = describe_type(stage.module, value_type(stage.module, variables[0]));
  return type.find("[]") == std::string::npos ? type : std::string();
}

bool has_only_typed_variables(const ShaderStage& stage, spv::StorageClass storage) {
  return std::ranges::all_of(stage.variables(storage),
                             [&](Id id) { return stage.module.op(id) == Op::Variable; });
}

}  // namespace

void remove_unread_built_ins(ShaderStage& producer, const ShaderStage& consumer) {
  using enum spv::StorageClass;
  if (has_execution_mode(producer.module, spv::ExecutionMode::Xfb) ||
      consumer.module.declares(spv::Capability::GeometryShaderPassthroughNV) ||
      !has_only_typed_variables(producer, Output) || !has_only_typed_variables(consumer, Input)) {
    return;
  }
  remove_field_stores(producer, Output, consumer, Input, built_ins_reached, is_only_passed_on);
}

void remove_unread_payload(ShaderStage& task, const ShaderStage& mesh) {
  const std::string type = payload_type(task);
  if (type.empty() || (!mesh.variables(kPayload).empty() && type != payload_type(mesh))) return;
  remove_field_stores(task, kPayload, mesh, kPayload, payload_members_reached,
                      [](uint32_t) { return true; });
}

void check_payload(const ShaderStage& task, const ShaderStage& mesh) {
  const std::string read = payload_type(mesh);
  const std::string written = payload_type(task);
  const bool has_none = task.variables(kPayload).empty();
  if (read.empty() || read == written || (written.empty() && !has_none)) return;
  throw Error("the stages do not match in their payload: " + std::string(task.name) + " writes " +
              (has_none ? "nothing" : written) + ", but " + std::string(mesh.name) + " reads " +
              read);
}

}  // namespace whittle::spirv
