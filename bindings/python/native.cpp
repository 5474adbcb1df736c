// whittle._native: the C interface for Python. whittle/__init__.py gives it its public form.

#include <nanobind/nanobind.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <cstring>
#include <string>
#include <vector>
#include <whittle/whittle.hpp>

namespace {

namespace nb = nanobind;
using Texts = std::vector<std::string>;
using Words = std::vector<uint32_t>;

nb::bytes bytes_of(std::string_view text) { return nb::bytes(text.data(), text.size()); }

/// Makes the call without the GIL. Messages go back as bytes, since they quote the module's names,
/// which need not be UTF-8.
template <typename Call>
nb::tuple call_library(const nb::bytes& data, const Texts& flags, const Call& call) {
  Words words(data.size() / sizeof(uint32_t));
  if (!words.empty()) std::memcpy(words.data(), data.data(), words.size() * sizeof(uint32_t));
  std::vector<const char*> pointers;
  pointers.reserve(flags.size());
  for (const std::string& flag : flags) pointers.push_back(flag.c_str());
  const whittle::Result result = [&] {
    const nb::gil_scoped_release release;
    return call(words, pointers);
  }();
  return nb::make_tuple(nb::bytes(result.data(), result.size_bytes()), bytes_of(result.error()),
                        bytes_of(result.warnings()));
}

nb::tuple specialize(const nb::bytes& data,
                     const std::vector<std::pair<std::string, std::string>>& values,
                     const Texts& flags) {
  std::vector<whittle::Constant> constants;
  constants.reserve(values.size());
  for (const auto& [name, value] : values) constants.push_back({name.c_str(), value.c_str()});
  return call_library(data, flags, [&](const Words& words, const auto& pointers) {
    return whittle::specialize(words, constants, pointers);
  });
}

nb::tuple validate(const nb::bytes& data, const Texts& flags) {
  return call_library(data, flags, whittle::validate<Words>);
}

}  // namespace

NB_MODULE(_native, module) {
  module.def("specialize", specialize);
  module.def("validate", validate);
  module.def("version", whittle_version);
}
