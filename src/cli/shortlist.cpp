#include "cli/shortlist.h"

#include <set>

namespace whittle::cli {
namespace {

// Of one ranking. Code as text is larger than its binary, so this is more than a report has room
// for.
constexpr uint64_t kMaxRankedBytes = 12 << 20;
constexpr size_t kMaxRankedModules = 2000;

uint64_t size_of(const Shortlist::Entry& entry) {
  return entry.binaries->input.size() + entry.binaries->output.size();
}

}  // namespace

Shortlist::Key Shortlist::add(const Outcome& outcome) {
  const auto& [input, output] = *outcome.binaries;
  const std::hash<std::string> hash;
  const Key key{{hash(input), input.size(), hash(output), output.size()}};
  const api::Findings& findings = outcome.findings;
  const auto before = static_cast<double>(findings.before.instructions);
  const auto after = static_cast<double>(findings.after.instructions);
  // Modules too small to gain anything should not crowd out the others.
  constexpr double kFewInstructions = 50;
  const std::array scores = {before, findings.cpu_seconds, after / (before + kFewInstructions)};
  const auto entry = std::make_shared<Entry>(Entry{key, outcome.binaries, findings.remarks});
  for (size_t i = 0; i < rankings_.size(); ++i) rankings_[i].add({-scores[i], count_}, entry);
  ++count_;
  return key;
}

void Shortlist::Ranking::add(Rank rank, const std::shared_ptr<const Entry>& entry) {
  if (const auto twin = ranks.find(entry->key); twin != ranks.end()) {
    if (twin->second < rank) return;
    remove(twin->second);
  }
  entries.emplace(rank, entry);
  ranks.emplace(entry->key, rank);
  bytes += size_of(*entry);
  while (entries.size() > kMaxRankedModules || (entries.size() > 1 && bytes > kMaxRankedBytes)) {
    remove(entries.rbegin()->first);
  }
}

void Shortlist::Ranking::remove(Rank rank) {
  const auto node = entries.extract(rank);
  bytes -= size_of(*node.mapped());
  ranks.erase(node.mapped()->key);
}

std::vector<const Shortlist::Entry*> Shortlist::best_first() const {
  std::multimap<size_t, const Entry*> by_place;
  for (const Ranking& ranking : rankings_) {
    size_t place = 0;
    for (const auto& [rank, entry] : ranking.entries) by_place.emplace(place++, entry.get());
  }
  std::vector<const Entry*> best;
  std::set<Key> seen;
  for (const auto& [place, entry] : by_place) {
    if (seen.insert(entry->key).second) best.push_back(entry);
  }
  return best;
}

}  // namespace whittle::cli
