#pragma once

#include <map>
#include <string>
#include <vector>

#include "cli/command_line.h"
#include "cli/outcome_json.h"
#include "cli/shortlist.h"
#include "platform/contents.h"

namespace whittle::cli {

/// Collects the page of --report. Each module gets a row, and the shortlisted ones their code.
/// Remarks and code stand in tables, so that what several modules share is there once.
class Report {
 public:
  explicit Report(const CommandLine& command);

  void add(const Outcome& outcome);
  /// Throws Error.
  void write(const Totals& totals);

 private:
  /// Texts of JSON, each with its place in a list.
  class Table {
   public:
    uint32_t place_of(std::string json);
    size_t size() const { return in_order_.size(); }
    uint64_t bytes() const { return bytes_; }
    const std::vector<const std::string*>& in_order() const { return in_order_; }

   private:
    std::map<std::string, uint32_t> places_;
    std::vector<const std::string*> in_order_;
    uint64_t bytes_ = 0;
  };

  uint32_t remark_list(const std::vector<spirv::Remark>& remarks);
  std::string details();
  void append_data(std::string_view json);
  void append_table(std::string_view key, const Table& table);

  const CommandLine& command_;
  Spool page_;
  bool has_rows_ = false;
  Shortlist shortlist_;
  std::map<Shortlist::Key, uint32_t> contents_;  ///< The number that rows know each key by.
  Table remarks_;
  Table remark_lists_;
  Table code_;
};

}  // namespace whittle::cli
