#include "sil/autodiff/moves.h"

#include <set>

#include <fmt/core.h>

#include "sil/ir/scan.h"

namespace whittle::sil::autodiff {
namespace {

/// `S.f()` from the display name of a member. That is `S<A>.f()` in a constrained extension, and
/// `f() in S #1 in main()` in a local type.
std::string member_path(std::string_view display_name) {
  constexpr std::string_view kIn = " in ";
  const size_t context = display_name.find(kIn);
  std::string path(display_name.substr(0, context));
  if (context != npos)
    path = fmt::format("{}.{}", name_at(display_name, context + kIn.size()), path);
  for (size_t open = 0; (open = path.find('<')) != npos;)
    path.erase(open, skip_group(path, open) - open);
  return path;
}

}  // namespace

void require_movable(Type type, Leaves& leaves, const Module& module, const SourceLocation& place) {
  std::set<std::string> functions;
  for (const Function* function : module.functions()) {
    if (!is_library(*function)) functions.insert(member_path(function->display_name));
  }
  const auto refuse = [&](const std::string& guard) {
    fail(place, fmt::format("cannot move '{}' as a whole, which would bypass {}; give it a "
                            "move(by:) of its own, or move its parts",
                            type.text(), guard));
  };
  std::vector<Type> pending = {type};
  for (std::set<std::string_view> seen; !pending.empty();) {
    const Type part = pending.back();
    pending.pop_back();
    if (!leaves.has_any(part) || !seen.insert(part.text()).second) continue;
    if (part != type && functions.contains(fmt::format("{}.move(by:)", part.name())))
      refuse(fmt::format("the move(by:) of '{}'", part.name()));
    const Declaration* declared = module.types.declaration(part.name());
    const std::vector<Type> parts = leaves.parts(part);
    for (size_t index = 0; index < parts.size(); ++index) {
      const Field* field = declared ? &declared->fields[index] : nullptr;
      if (field && field->is_let) continue;
      pending.push_back(parts[index]);
      if (!field || !leaves.has_any(parts[index])) continue;
      const std::string name = fmt::format("{}.{}", part.name(), field->name);
      if (functions.contains(name + ".didset") || functions.contains(name + ".willset"))
        refuse(fmt::format("the observer of '{}'", name));
      if (declared->is_property_wrapper && field->name != "wrappedValue")
        refuse(fmt::format("the property wrapper '{}'", part.name()));
    }
  }
}

}  // namespace whittle::sil::autodiff
