#include "sil/autodiff/visits.h"

#include <fmt/core.h>

#include "sil/autodiff/vectors.h"

namespace whittle::sil::autodiff {

void visit_lanes(Builder& builder, Value* address, Type vector, Value* cursor) {
  Value* whole = builder.value("load [trivial] %0", {address});
  whole->type = vector;
  Values lanes = extract_lanes(builder, whole);
  Value* slot = allocate(builder, lanes.front()->type);
  for (Value*& lane : lanes) {
    initialize(builder, slot, lane);
    call_runtime(builder, fmt::format("visit_{}", lane->type.text()), {slot, cursor});
    lane = load(builder, "copy", slot);
  }
  deallocate(builder, slot);
  builder.emit("store %0 to [trivial] %1", {make_vector(builder, vector, lanes), address});
}

void visit_payload(Builder& builder, Value* address, const Declaration& enumeration,
                   const std::vector<const Function*>& walks, Value* cursor) {
  Function& function = builder.block()->function();
  Block* done = function.add_block();
  std::string choice = "switch_enum_addr %0";
  std::vector<Block*> targets;
  for (size_t index = 0; index < walks.size(); ++index) {
    const std::string name =
        fmt::format("#{}.`{}`!enumelt", enumeration.name, enumeration.fields[index].name);
    choice += fmt::format(", case {}: bb{}", name, index);
    Builder arm = Builder::at_end(targets.emplace_back(function.add_block()));
    if (const Function* walk = walks[index]) {
      // The tag may lie in spare bits of the payload, so the payload is moved out and back.
      Value* slot = allocate(arm, walk->signature().parameters.front().type);
      arm.emit("copy_addr [take] %0 to [init] %1",
               {arm.value("unchecked_take_enum_data_addr %0, " + name, {address}), slot});
      call(arm, *walk, {slot, cursor});
      arm.emit("copy_addr [take] %0 to [init] %1",
               {slot, arm.value("init_enum_data_addr %0, " + name, {address})});
      arm.emit("inject_enum_addr %0, " + name, {address});
      deallocate(arm, slot);
    }
    arm.br(done);
  }
  builder.emit(choice, {address}, targets);
  builder = Builder::at_end(done);
}

void visit_content(Builder& builder, Value* address, Type box, const Function& walk,
                   Value* cursor) {
  const auto content_of = [&](Value* owner) {
    Value* content = builder.value("project_box %0, 0", {owner});
    content->type = walk.signature().parameters.front().type.address();
    return content;
  };
  Value* shared = builder.value("load [take] %0", {address});
  Value* fresh = builder.value(fmt::format("alloc_box ${}", box.text()));
  Value* content = content_of(fresh);
  builder.emit("copy_addr %0 to [init] %1", {content_of(shared), content});
  builder.destroy_value(shared);
  call(builder, walk, {content, cursor});
  builder.emit("store %0 to [init] %1", {fresh, address});
}

}  // namespace whittle::sil::autodiff
