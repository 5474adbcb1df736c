#include "api/spec_names.h"

#include <algorithm>

#include "spirv/arguments.h"
#include "spirv/binary/reader.h"
#include "spirv/interface/spec_constants.h"

namespace whittle::api {

SpecNameSearch::SpecNameSearch(const Request& request) : request_(request) {
  for (const spirv::Step& step : request.steps) {
    if (step.pass->has(spirv::kSpecializes)) add_key(std::get<spirv::TextPair>(step.value).first);
  }
}

void SpecNameSearch::add(std::span<const std::string> assignments) {
  for (const std::string& assignment : assignments)
    add_key(assignment.substr(0, assignment.find('=')));
}

void SpecNameSearch::add_key(const std::string& key) {
  if (!spirv::parse_count(key) && std::ranges::count(missing_, key) == 0) missing_.push_back(key);
}

void SpecNameSearch::look_in(std::string_view binary) {
  const auto module = spirv::read_module(binary, request_.reading);
  std::erase_if(missing_, [&](const std::string& name) {
    const bool is_here = has_spec_constant_named(*module, name);
    if (is_here) found_.push_back(name);
    return is_here;
  });
}

}  // namespace whittle::api
