#include "sil/autodiff/substitution.h"

#include <algorithm>

#include "sil/ir/scan.h"

namespace whittle::sil::autodiff {
namespace {

/// Fields such as `var next: Box<(T, T)>` double a type's spelling at every step.
constexpr size_t kMaxSubstitutedLength = 1 << 16;

/// Of `@substituted <…> pattern`, up to its own ` for <…>`. Its result may be another pattern.
size_t length_of_pattern(std::string_view text) {
  size_t open = 0;
  for (size_t at = 0; at < text.size(); at = is_opener(text[at]) ? skip_group(text, at) : at + 1) {
    if (text.substr(at).starts_with("@substituted ")) ++open;
    if (text.substr(at).starts_with(" for <") && --open == 0) return at;
  }
  return 0;
}

/// Of `<τ_0_0> { var τ_0_0 }`; zero for a list of generic arguments.
size_t length_of_box_layout(std::string_view text) {
  size_t at = 0;
  while (at < text.size() && text[at] == '<') at = skip_group(text, at);
  return at < text.size() && text.substr(at).starts_with(" {") ? skip_group(text, at + 1) : 0;
}

/// How much at the start of `text` cannot mean one of the function's generic parameters.
size_t length_of_closed_text(std::string_view text) {
  if (is_quote(text.front())) return skip_quoted(text, 0);
  if (text.starts_with("@substituted ")) return length_of_pattern(text);
  if (text.starts_with('<')) return length_of_box_layout(text);
  if (text.starts_with('.') || text.starts_with('#') || text.starts_with('@'))
    return 1 + name_at(text, 1).size();
  // `@opened("…", any P) Self`
  return text.starts_with(") Self") ? std::string_view(") Self").size() : 0;
}

}  // namespace

std::vector<std::string_view> take_generic_names(std::string_view& text, TypeTable& types) {
  std::string signature;
  while (text.starts_with('<')) signature.append("<").append(take_group(text)) += '>';
  return types.get(signature + "() -> ()").function()->generic_names;
}

Type Substitution::take_members(Type type, std::string_view& rest) const {
  while (type && rest.starts_with('.')) {
    const std::string_view member = name_at(rest, 1);
    if (member == "Type") break;
    type = conformances_.associated_type(type, member);
    rest.remove_prefix(1 + member.size());
  }
  // The metatype of `any P` is not `any P.Type`.
  return rest.starts_with('.') && type.kind() == TypeKind::Existential ? Type() : type;
}

std::optional<std::string> Substitution::operator()(std::string_view text) const {
  if (names_.size() != types_.size()) return std::nullopt;
  std::string result;
  while (!text.empty()) {
    const size_t closed = length_of_closed_text(text);
    const std::string_view name = closed == 0 ? name_at(text, 0) : std::string_view();
    const std::string_view piece = text.substr(0, std::max({closed, name.size(), size_t{1}}));
    text.remove_prefix(piece.size());
    const auto found = std::ranges::find(names_, name);
    const bool is_label = text.starts_with(':');
    if (found == names_.end() || is_label) {
      result += piece;
      continue;
    }
    const Type type = take_members(types_[found - names_.begin()], text);
    if (!type || result.size() > kMaxSubstitutedLength) return std::nullopt;
    result += type.text();
  }
  return result;
}

Type Substitution::operator()(Type type) const {
  // A generic function's type mentions only its own parameters.
  if (type.function() && !type.function()->generic_names.empty()) return type;
  const std::optional<std::string> text = (*this)(type.text());
  return text ? conformances_.module().types.get(*text) : Type();
}

}  // namespace whittle::sil::autodiff
