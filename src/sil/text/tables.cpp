#include "sil/text/tables.h"

#include "sil/ir/scan.h"
#include "sil/text/lines.h"

namespace whittle::sil {

std::string_view TableText::conformance() const {
  std::string_view name = header;
  consume(name, "sil_witness_table");
  for (const std::string_view word : {"hidden ", "private ", "shared ", "package ", "[serialized]"})
    consume(name, word);
  return name;
}

std::vector<TableText> read_tables(std::string_view sil) {
  std::vector<TableText> tables;
  for (Lines lines(sil); lines.advance();) {
    TableText table = {.header = lines.code()};
    if (!(table.is_vtable() || table.header.starts_with("sil_witness_table ")) ||
        !table.header.ends_with('{') || mentions(table.header, "public_external")) {
      continue;
    }
    while (lines.advance() && lines.code() != "}") table.entries.push_back(lines.code());
    tables.push_back(std::move(table));
  }
  return tables;
}

std::string_view method_of_entry(std::string_view entry) {
  const size_t start = entry.find('#');
  const size_t end = entry.rfind(": @");
  return start == npos || end == npos ? std::string_view() : entry.substr(start, end - start);
}

std::string_view function_of_entry(std::string_view entry) {
  return method_of_entry(entry).empty() ? std::string_view()
                                        : name_at(entry, entry.rfind(": @") + 3);
}

}  // namespace whittle::sil
