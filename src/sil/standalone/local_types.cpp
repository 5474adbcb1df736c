#include "sil/standalone/local_types.h"

#include <algorithm>
#include <vector>

#include "sil/ir/scan.h"
#include "sil/ir/symbols.h"
#include "sil/text/declarations.h"
#include "sil/text/lines.h"

namespace whittle::sil {
namespace {

/// The printed bodies need not be valid Swift, so only their indentation tells the nesting.
struct Node {
  std::string_view code;
  uint32_t column = 0;
  size_t end = 0;  ///< The first node that is not inside this one.
};

std::vector<Node> read_outline(std::string_view ast) {
  std::vector<Node> nodes;
  std::vector<size_t> open;
  for (Lines lines(ast); lines.advance();) {
    if (lines.code().empty() || lines.code().starts_with('}')) continue;
    for (; !open.empty() && nodes[open.back()].column >= lines.column(); open.pop_back())
      nodes[open.back()].end = nodes.size();
    open.push_back(nodes.size());
    nodes.push_back({lines.code(), lines.column()});
  }
  for (const size_t index : open) nodes[index].end = nodes.size();
  return nodes;
}

bool opens_type(const Node& node) {
  return node.code.ends_with('{') && DeclarationLine(node.code).declares_type();
}

class LocalTypePrinter {
 public:
  explicit LocalTypePrinter(std::string_view ast) : nodes_(read_outline(ast)) {}

  std::string run() {
    // A type is local if what encloses it directly is neither a type nor an extension.
    for (size_t parent = 0; parent < nodes_.size(); ++parent) {
      const Node& node = nodes_[parent];
      if (opens_type(node) || DeclarationLine(node.code).keyword == "extension") continue;
      for (size_t child = parent + 1; child < node.end; child = nodes_[child].end) {
        if (opens_type(nodes_[child])) print_type(child);
      }
    }
    return std::move(out_);
  }

 private:
  void print_type(size_t root) {
    std::vector<size_t> ends;
    for (size_t index = root; index < nodes_[root].end;) {
      const Node& node = nodes_[index];
      out_.append(2 * ends.size(), ' ');
      if (opens_type(node)) {
        out_.append(node.code) += '\n';
        ends.push_back(node.end);
        ++index;
      } else {
        out_.append(member_without_body(index)) += '\n';
        index = node.end;
      }
      for (; !ends.empty() && ends.back() == index; ends.pop_back())
        out_.append(2 * ends.size() - 2, ' ') += "}\n";
    }
  }

  std::string member_without_body(size_t index) const {
    const Node& node = nodes_[index];
    const DeclarationLine line(node.code);
    std::string_view code = node.code;
    // It follows the brace of a lazy or wrapped property.
    if (code.ends_with("{ @_accessorBlock")) code = code.substr(0, code.rfind('{') + 1);
    const bool is_property = line.keyword == "var" || line.keyword == "let";
    const size_t initializer = is_property ? find_outside(code, " = ") : npos;
    const bool has_block = initializer == npos && code.ends_with('{');
    code = trim(code.substr(0, has_block ? code.size() - 1 : initializer));
    if (!is_property && line.keyword != "subscript") return std::string(code);

    std::string accessors;
    bool is_stored = !has_block;
    for (size_t child = index + 1; has_block && child < node.end; child = nodes_[child].end) {
      const std::string_view accessor = nodes_[child].code;
      accessors.append(accessor.substr(0, accessor.find('{'))) += ' ';
      is_stored |= mentions(accessors, "didSet") || mentions(accessors, "willSet");
    }
    if (is_stored) accessors = line.keyword == "let" ? "get " : "get set ";
    const bool needs_mark = is_stored && !line.has("@_hasStorage");
    return (needs_mark ? "@_hasStorage " : "") + std::string(code) + " { " + accessors + "}";
  }

  std::vector<Node> nodes_;
  std::string out_;
};

}  // namespace

bool may_have_local_types(std::string_view sil) {
  for (size_t at = sil.find("@$s"); at != npos; at = sil.find("@$s", at + 1)) {
    if (names_local_type(name_at(sil, at + 1))) return true;
  }
  return false;
}

std::string local_type_declarations(std::string_view ast) { return LocalTypePrinter(ast).run(); }

}  // namespace whittle::sil
