#include "sil/lint/overheads.h"

#include <fmt/core.h>

namespace whittle::sil::lint {
namespace {

struct Wording {
  Rule rule;
  std::string_view one;
  std::string_view many;
  std::string_view fix;
};

/// By Overhead::Kind.
constexpr Wording kWordings[] = {
    {Rule::Retain, "a retain and its release", "retains and their releases",
     "keep the references still: hold them in a local before the loop, move indices in place of "
     "objects, or work inside `withUnsafeMutableBufferPointer { … }`"},
    {Rule::ExclusivityCheck, "an exclusivity check", "exclusivity checks",
     "reach the variable once: pass it `inout` to a function that has the loop, or keep it in a "
     "struct in place of a class, a global or a captured variable"},
    {Rule::Allocation, "the allocation of a box", "allocations of boxes",
     "declare a captured variable before the loop or as a `let`, and keep the cases of an "
     "`indirect` enum out of the loop"},
    {Rule::Allocation, "the allocation of a closure's context", "allocations of closures' contexts",
     "make the closure before the loop and pass it what changes, or do not let it escape"},
    {Rule::Allocation, "the allocation of an existential", "allocations of existentials",
     "take `some P` or a generic parameter in place of `any P`, or keep the value within three "
     "words"},
};

const Wording& wording_of(Overhead::Kind kind) { return kWordings[static_cast<size_t>(kind)]; }

/// swiftc gives most retains no place, so they get that of the nearest instruction before them.
Site with_a_place(const Places& places, Site site) {
  const Instruction* at = site.instruction;
  while (at && !places.is_placed(*at)) at = at->previous();
  if (!at) at = site.instruction;
  while (at->next() && !places.is_placed(*at)) at = at->next();
  return {at, site.caller};
}

}  // namespace

void Overheads::search(Program& program, const Goal& loop) {
  if (!is_innermost(program, loop)) return;
  explore(program, loop, [&](const Walk& walk) {
    const size_t first = found_.size();
    for (const Overhead& overhead : walk.overheads()) {
      if (!rules_[static_cast<size_t>(wording_of(overhead.kind).rule)]) continue;
      std::optional<PlaceInLoop> where =
          place_in_loop(program, loop, with_a_place(program.places(), overhead.site));
      if (!where) continue;
      const auto same = std::find_if(found_.begin() + first, found_.end(), [&](const OnLine& line) {
        return line.kind == overhead.kind && are_on_one_line(line.where.place(), where->place());
      });
      if (same == found_.end()) {
        found_.push_back({std::move(*where), overhead.kind, 1, depth_of(program, loop)});
      } else {
        ++same->count;
      }
    }
  });
}

std::vector<Finding> Overheads::findings() const {
  std::vector<Finding> findings;
  for (const Rule rule : {Rule::Retain, Rule::ExclusivityCheck, Rule::Allocation}) {
    std::vector<OnLine> lines;
    std::ranges::copy_if(found_, std::back_inserter(lines),
                         [&](const OnLine& line) { return wording_of(line.kind).rule == rule; });
    std::ranges::stable_sort(lines, std::greater(), &OnLine::count);
    keep_one_for_each_line(lines);
    for (const OnLine& line : lines) {
      const Wording& wording = wording_of(line.kind);
      Finding& finding = findings.emplace_back(line.where.finding(rule));
      finding.message =
          line.count == 1
              ? fmt::format("each trip through this line pays for {}", wording.one)
              : fmt::format("each trip through this line pays for {} {}", line.count, wording.many);
      finding.fix = wording.fix;
      finding.loop_depth = line.loop_depth;
      finding.count = line.count;
      if (!are_on_one_line(line.where.innermost(), line.where.place()))
        finding.in_callee = Note{location_of(line.where.innermost()), "the call leads here"};
    }
  }
  return findings;
}

}  // namespace whittle::sil::lint
