#include "sil/ir/type.h"

#include <algorithm>
#include <deque>
#include <map>
#include <set>

#include <boost/unordered/unordered_flat_map.hpp>

#include "sil/ir/scan.h"
#include "sil/ir/standard_types.h"

namespace whittle::sil {

struct TypeData {
  TypeTable* table = nullptr;
  std::string text;
  Type counterpart;  ///< The address of an object type, or the object of an address type.

  bool taken_apart = false;
  TypeKind kind = TypeKind::Other;
  std::string name;
  std::vector<Type> elements;
  std::unique_ptr<FunctionType> function;

  bool seen_trivial = false;
  bool seen_nontrivial = false;
  Triviality deduced = Triviality::Unknown;
  size_t deduced_at = 0;  ///< An unknown type is tried again once there are more facts.
};

struct TypeTable::Storage {
  std::deque<TypeData> types;
  boost::unordered_flat_map<std::string_view, TypeData*> by_text;
  std::map<std::string, std::optional<Declaration>, std::less<>> declarations;
  std::set<std::string> ambiguous_names;
  int deduction_depth = 0;
  size_t facts = 1;
};

namespace {

/// Declarations can nest fields without end; past this depth a type stays unknown.
constexpr int kMaxDeductionDepth = 64;

std::vector<std::string_view> generic_names(std::string_view signature) {
  std::vector<std::string_view> names;
  for (std::string_view item : split_list(signature.substr(0, signature.find(" where ")))) {
    if (!consume(item, "each ")) consume(item, "let ");
    names.push_back(name_at(item, 0));
  }
  return names;
}

std::vector<Type> type_list(TypeTable& table, std::string_view list) {
  std::vector<Type> types;
  for (std::string_view item : split_list(list)) {
    const std::string_view label =
        item.starts_with('`') ? item.substr(0, skip_quoted(item, 0)) : name_at(item, 0);
    if (item.substr(label.size()).starts_with(':')) item = trim(item.substr(label.size() + 1));
    types.push_back(table.get(item));
  }
  return types;
}

std::optional<Convention> find_convention(std::string_view attribute) {
  static constexpr std::pair<std::string_view, Convention> kConventions[] = {
      {"@owned", Convention::Owned},
      {"@guaranteed", Convention::Guaranteed},
      {"@in", Convention::In},
      {"@in_guaranteed", Convention::InGuaranteed},
      {"@in_cxx", Convention::Inout},
      {"@inout", Convention::Inout},
      {"@inout_aliasable", Convention::InoutAliasable},
      {"@out", Convention::Out},
      {"@error", Convention::Owned},
      {"@error_indirect", Convention::Out},
      {"@autoreleased", Convention::Owned},
      {"@unowned_inner_pointer", Convention::Unowned},
      {"@pack_owned", Convention::PackOwned},
      {"@pack_guaranteed", Convention::PackGuaranteed},
      {"@pack_inout", Convention::PackInout},
      {"@pack_out", Convention::PackOut},
  };
  for (const auto& [name, convention] : kConventions) {
    if (name == attribute) return convention;
  }
  return std::nullopt;
}

/// Whether an attribute describes a parameter, rather than its type.
bool is_parameter_flag(std::string_view attribute) {
  return attribute == "@yields" || attribute == "@noDerivative" || attribute == "@sil_sending" ||
         attribute == "@sil_isolated" || attribute == "@sil_implicit_leading_param" ||
         attribute.starts_with("@lifetime");
}

/// The length of `@substituted <…> pattern` up to its own ` for <…>`, or zero for other text.
/// A pattern has generic parameters of its own, and its result may be another pattern.
size_t pattern_size(std::string_view text) {
  constexpr std::string_view kStart = "@substituted ";
  if (!text.starts_with(kStart)) return 0;
  size_t open = 0;
  for (size_t at = 0; at < text.size();) {
    if (text.substr(at).starts_with(kStart)) ++open;
    if (text.substr(at).starts_with(" for <") && --open == 0) return at;
    at = is_opener(text[at]) ? skip_group(text, at) : at + 1;
  }
  return 0;
}

class FunctionTypeReader {
 public:
  explicit FunctionTypeReader(TypeTable& table) : table_(table) {}

  std::unique_ptr<FunctionType> read(std::string_view text) {
    auto type = std::make_unique<FunctionType>();
    while (text.starts_with('@') || text.starts_with('<')) {
      if (const size_t size = pattern_size(text)) {
        std::string_view arguments = text.substr(text.find('<', size));
        pattern_arguments_ = type_list(table_, take_group(arguments));
        text = text.substr(0, size);
      }
      if (consume(text, "@substituted")) {
        pattern_names_ = generic_names(take_group(text));
      } else if (text.starts_with('@')) {
        type->attributes.push_back(take_attribute(text));
      } else {
        std::ranges::copy(generic_names(take_group(text)), std::back_inserter(type->generic_names));
      }
    }
    const std::string_view parameters = text.starts_with('(') ? take_group(text) : "";
    consume(text, "->");
    if (text.starts_with("@lifetime")) take_attribute(text);
    if (text.starts_with('(') && skip_group(text, 0) == text.size()) text = take_group(text);

    for (std::string_view item : split_list(text)) {
      if (item.starts_with("@lifetime")) take_attribute(item);
      if (item.starts_with("@yields")) {
        type->yields.push_back(read_parameter(item));
      } else if (item.starts_with("@error")) {
        type->error = read_parameter(item);
      } else {
        type->results.push_back(read_parameter(item));
      }
    }
    for (const Parameter& result : type->results) {
      if (is_indirect(result.convention)) type->arguments.push_back(result);
    }
    if (type->error && is_indirect(type->error->convention))
      type->arguments.push_back(*type->error);
    for (const std::string_view item : split_list(parameters)) {
      type->parameters.push_back(read_parameter(item));
      type->arguments.push_back(type->parameters.back());
    }
    return type;
  }

 private:
  Parameter read_parameter(std::string_view text) {
    Parameter parameter;
    while (text.starts_with('@')) {
      std::string_view rest = text;
      const std::string_view attribute = take_attribute(rest);
      if (const auto convention = find_convention(attribute)) {
        parameter.convention = *convention;
      } else if (!is_parameter_flag(attribute)) {
        break;
      }
      text = rest;
    }
    parameter.type = table_.substitute(table_.get(text), pattern_names_, pattern_arguments_);
    return parameter;
  }

  TypeTable& table_;
  std::vector<std::string_view> pattern_names_;
  std::vector<Type> pattern_arguments_;
};

/// The fields of `<τ_0_0> { var τ_0_0 } <Int>`.
std::vector<Type> box_fields(TypeTable& table, std::string_view text) {
  std::vector<std::string_view> names;
  while (text.starts_with('<') && skip_group(text, 0) != npos)
    std::ranges::copy(generic_names(take_group(text)), std::back_inserter(names));
  if (!text.starts_with('{')) return {};
  const std::string_view fields = take_group(text);
  const std::vector<Type> arguments = type_list(table, take_group(text));
  std::vector<Type> types;
  for (std::string_view field : split_list(fields)) {
    if (!consume(field, "var ")) consume(field, "let ");
    types.push_back(table.substitute(table.get(field), names, arguments));
  }
  return types;
}

Triviality join(std::span<const Type> parts) {
  Triviality result = Triviality::Trivial;
  for (const Type part : parts) {
    const Triviality triviality = part.triviality();
    if (triviality == Triviality::NonTrivial) return triviality;
    if (triviality == Triviality::Unknown) result = triviality;
  }
  return result;
}

}  // namespace

std::string_view Type::text() const { return data_ ? data_->text : std::string_view(); }

Type Type::object() const {
  if (!is_address()) return *this;
  if (!data_->counterpart) data_->counterpart = data_->table->get(text().substr(1));
  return data_->counterpart;
}

Type Type::address() const {
  if (!data_ || is_address()) return *this;
  if (!data_->counterpart) data_->counterpart = data_->table->get("*" + data_->text);
  return data_->counterpart;
}

const TypeData& Type::shape() const {
  static const TypeData unknown;
  TypeData* data = object().data_;
  if (!data) return unknown;
  if (!data->taken_apart) data->table->take_apart(*data);
  return *data;
}

TypeKind Type::kind() const { return shape().kind; }
std::string_view Type::name() const { return shape().name; }
std::span<const Type> Type::elements() const { return shape().elements; }
const FunctionType* Type::function() const { return shape().function.get(); }

Triviality Type::triviality() const {
  if (!data_) return Triviality::Unknown;
  if (is_address()) return Triviality::Trivial;
  if (data_->seen_trivial && data_->seen_nontrivial) return Triviality::Unknown;
  if (data_->seen_trivial) return Triviality::Trivial;
  if (data_->seen_nontrivial) return Triviality::NonTrivial;
  return is_deduced() ? data_->deduced : Triviality::Unknown;
}

bool Type::is_deduced() const {
  if (!data_) return false;
  TypeTable::Storage& storage = *data_->table->storage_;
  if (data_->deduced == Triviality::Unknown && data_->deduced_at != storage.facts) {
    data_->deduced_at = storage.facts;  // So a type that contains itself finds Unknown.
    if (++storage.deduction_depth <= kMaxDeductionDepth) {
      data_->deduced = data_->table->deduce_triviality(*this);
    }
    --storage.deduction_depth;
  }
  return data_->deduced != Triviality::Unknown;
}

bool FunctionType::has(std::string_view attribute) const {
  return std::ranges::find(attributes, attribute) != attributes.end();
}

std::vector<Parameter> FunctionType::direct_results() const {
  std::vector<Parameter> direct;
  std::ranges::copy_if(results, std::back_inserter(direct),
                       [](const Parameter& result) { return !is_indirect(result.convention); });
  return direct;
}

const Field* Declaration::field(std::string_view field_name) const {
  const auto found = std::ranges::find(fields, field_name, &Field::name);
  return found == fields.end() ? nullptr : &*found;
}

TypeTable::TypeTable() : storage_(std::make_unique<Storage>()) {}
TypeTable::~TypeTable() = default;

Type TypeTable::get(std::string_view text) {
  if (text.empty()) return {};
  if (const auto found = storage_->by_text.find(text); found != storage_->by_text.end()) {
    return Type(found->second);
  }
  TypeData& data = storage_->types.emplace_back();
  data.table = this;
  data.text = text;
  storage_->by_text.emplace(data.text, &data);
  return Type(&data);
}

Type TypeTable::tuple(std::span<const Type> elements) {
  if (elements.size() == 1) return elements.front();
  std::string text = "(";
  for (const Type element : elements) {
    if (!element) return {};
    if (text.size() > 1) text += ", ";
    text += element.text();
  }
  return get(text + ")");
}

Type TypeTable::substitute(Type type, std::span<const std::string_view> names,
                           std::span<const Type> arguments) {
  // Fields such as `var next: Box<(T, T)>` double a type's spelling at every step.
  constexpr size_t kMaxSpelling = 1 << 16;
  if (names.empty()) return type;
  if (names.size() != arguments.size()) return {};
  const std::string_view text = type.text();
  std::string result;
  for (size_t at = 0; at < text.size();) {
    if (const size_t size = pattern_size(text.substr(at))) {
      result += text.substr(at, size);
      at += size;
    }
    const std::string_view name = name_at(text, at);
    if (name.empty()) {
      result += text[at++];
      continue;
    }
    const auto found = std::ranges::find(names, name);
    const bool is_member = at > 0 && text[at - 1] == '.';
    result += found == names.end() || is_member ? name : arguments[found - names.begin()].text();
    if (result.size() > kMaxSpelling) return {};
    at += name.size();
  }
  return get(result);
}

void TypeTable::declare(Declaration declaration) {
  const auto [entry, is_new] = storage_->declarations.try_emplace(declaration.name);
  entry->second = is_new ? std::optional(std::move(declaration)) : std::nullopt;
}

void TypeTable::declare_ambiguous(const std::string& name) {
  if (!storage_->ambiguous_names.insert(name).second) return;
  auto& declarations = storage_->declarations;
  declarations[name].reset();
  const std::string prefix = name + ".";
  for (auto nested = declarations.lower_bound(prefix);
       nested != declarations.end() && nested->first.starts_with(prefix); ++nested) {
    nested->second.reset();
  }
}

bool TypeTable::is_declared(std::string_view name) const {
  return storage_->declarations.contains(name);
}

const Declaration* TypeTable::declaration(std::string_view name) const {
  const auto found = storage_->declarations.find(name);
  return found == storage_->declarations.end() || !found->second ? nullptr : &*found->second;
}

Type TypeTable::field_type(Type aggregate, std::string_view field) {
  const Declaration* declared = declaration(aggregate.name());
  const auto arguments = aggregate.elements();
  if (!is_declared(aggregate.name())) {
    if (aggregate.name() == "Optional") return arguments.empty() ? Type() : arguments.front();
    return field == "_value" ? get(standard_scalar_storage(aggregate.name())) : Type();
  }
  const Field* found = declared ? declared->field(field) : nullptr;
  if (!found || declared->is_indirect) return {};
  const std::vector<std::string_view> names(declared->generic_names.begin(),
                                            declared->generic_names.end());
  return substitute(get(found->type), names, arguments);
}

std::vector<Type> TypeTable::field_types(Type aggregate) {
  if (aggregate.kind() == TypeKind::Tuple) {
    return {aggregate.elements().begin(), aggregate.elements().end()};
  }
  std::vector<Type> types;
  if (const Declaration* declared = declaration(aggregate.name())) {
    for (const Field& field : declared->fields) {
      if (!field.type.empty()) types.push_back(field_type(aggregate, field.name));
    }
  } else if (const Type storage = field_type(aggregate, "_value"); storage.is_trivial()) {
    if (aggregate.name() != "Optional") types.push_back(storage);
  }
  return types;
}

void TypeTable::learn(Type type, Triviality triviality) {
  if (!type || type.is_address() || type.triviality() == triviality) return;
  const auto is_mentioned = [&](const std::string& name) { return mentions(type.text(), name); };
  if (std::ranges::any_of(storage_->ambiguous_names, is_mentioned)) return;
  ++storage_->facts;
  type.data_->seen_trivial |= triviality == Triviality::Trivial;
  type.data_->seen_nontrivial |= triviality == Triviality::NonTrivial;
}

void TypeTable::take_apart(TypeData& data) {
  data.taken_apart = true;
  std::string_view text = data.text;
  if (find_outside(text, "->") != npos) {
    data.kind = TypeKind::Function;
    data.function = FunctionTypeReader(*this).read(text);
  } else if (text.starts_with("@thin ") || text.starts_with("@thick ") ||
             text.starts_with("@objc_metatype ") ||
             (text.starts_with("any ") && text.ends_with(".Type"))) {
    data.kind = TypeKind::Metatype;
  } else if (text.starts_with('{') || text.starts_with('<')) {
    data.kind = TypeKind::Box;
    data.elements = box_fields(*this, text);
  } else if (text.starts_with('(') && skip_group(text, 0) == text.size()) {
    data.kind = TypeKind::Tuple;
    data.elements = type_list(*this, take_group(text));
  } else if (text.starts_with("Pack{") || text.starts_with("@direct Pack{")) {
    data.kind = TypeKind::Pack;
    text.remove_prefix(text.find('{'));
    data.elements = type_list(*this, take_group(text));
  } else if (text.starts_with("any ") || text == "Any" || text == "AnyObject") {
    data.kind = TypeKind::Existential;
  } else if (is_name_char(text.front()) && find_outside(text, " ") == npos) {
    data.kind = TypeKind::Nominal;
    while (!text.empty()) {
      if (text.starts_with('<')) {
        std::ranges::copy(type_list(*this, take_group(text)), std::back_inserter(data.elements));
      } else {
        data.name += text.front();
        text.remove_prefix(1);
      }
    }
  }
}

Triviality TypeTable::deduce_triviality(Type type) {
  switch (type.kind()) {
    case TypeKind::Tuple: return join(type.elements());
    case TypeKind::Metatype: return Triviality::Trivial;
    case TypeKind::Box:
    case TypeKind::Existential: return Triviality::NonTrivial;
    case TypeKind::Pack: return Triviality::Unknown;
    case TypeKind::Other:
      return type.text().starts_with("@sil_unmanaged ") ? Triviality::Trivial : Triviality::Unknown;
    case TypeKind::Function: {
      const FunctionType& function = *type.function();
      if (function.has("@callee_guaranteed") || function.has("@callee_owned") ||
          function.has("@convention(block)")) {
        return Triviality::NonTrivial;
      }
      const bool is_thin = std::ranges::any_of(function.attributes, [](std::string_view attribute) {
        return attribute.starts_with("@convention");
      });
      return is_thin ? Triviality::Trivial : Triviality::Unknown;
    }
    case TypeKind::Nominal: break;
  }
  if (!is_declared(type.name())) {
    return type.name() == "Optional" ? join(type.elements()) : standard_triviality(type.name());
  }
  const Declaration* declared = declaration(type.name());
  if (!declared || declared->kind == Declaration::Kind::Protocol) return Triviality::Unknown;
  if (declared->kind == Declaration::Kind::Class || declared->is_indirect) {
    return Triviality::NonTrivial;
  }
  if (declared->is_noncopyable) {
    // A generic type may be copyable for some arguments.
    return declared->generic_names.empty() ? Triviality::NonTrivial : Triviality::Unknown;
  }
  return join(field_types(type));
}

}  // namespace whittle::sil
