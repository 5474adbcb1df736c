// whittle._native: the C interface for Python. whittle/__init__.py gives it its public form.

#include <nanobind/nanobind.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include <cstring>
#include <string>
#include <vector>
#include <whittle/whittle.hpp>

namespace {

namespace nb = nanobind;
using Texts = std::vector<std::string>;
using Words = std::vector<uint32_t>;
using Values = std::vector<std::pair<std::string, std::string>>;

nb::bytes bytes_of(std::string_view text) { return nb::bytes(text.data(), text.size()); }

Words words_of(const nb::bytes& data) {
  Words words(data.size() / sizeof(uint32_t));
  if (!words.empty()) std::memcpy(words.data(), data.data(), words.size() * sizeof(uint32_t));
  return words;
}

std::vector<const char*> pointers_to(const Texts& flags) {
  std::vector<const char*> pointers;
  pointers.reserve(flags.size());
  for (const std::string& flag : flags) pointers.push_back(flag.c_str());
  return pointers;
}

std::vector<whittle::Constant> constants_of(const Values& values) {
  std::vector<whittle::Constant> constants;
  constants.reserve(values.size());
  for (const auto& [name, value] : values) constants.push_back({name.c_str(), value.c_str()});
  return constants;
}

template <typename Call>
auto without_gil(const Call& call) {
  const nb::gil_scoped_release release;
  return call();
}

/// Messages go back as bytes, since they quote the module's names, which need not be UTF-8.
nb::tuple tuple_of(const whittle::Result& result) {
  return nb::make_tuple(nb::bytes(result.data(), result.size_bytes()), bytes_of(result.error()),
                        bytes_of(result.warnings()));
}

nb::tuple specialize(const nb::bytes& data, const Values& values, const Texts& flags) {
  const Words words = words_of(data);
  return tuple_of(without_gil(
      [&] { return whittle::specialize(words, constants_of(values), pointers_to(flags)); }));
}

nb::tuple validate(const nb::bytes& data, const Texts& flags) {
  const Words words = words_of(data);
  return tuple_of(without_gil([&] { return whittle::validate(words, pointers_to(flags)); }));
}

nb::list optimize_pipeline(const std::vector<nb::bytes>& stages, const Values& values,
                           const Texts& flags) {
  std::vector<Words> modules;
  modules.reserve(stages.size());
  for (const nb::bytes& stage : stages) modules.push_back(words_of(stage));
  const std::vector<whittle::Result> results = without_gil([&] {
    return whittle::optimize_pipeline(modules, constants_of(values), pointers_to(flags));
  });
  nb::list tuples;
  for (const whittle::Result& result : results) tuples.append(tuple_of(result));
  return tuples;
}

whittle::PreparedShader prepare(const nb::bytes& data, const Texts& flags) {
  const Words words = words_of(data);
  return without_gil([&] { return whittle::PreparedShader(words, pointers_to(flags)); });
}

nb::tuple specialize_prepared(const whittle::PreparedShader& shader,
                              const std::vector<std::tuple<uint32_t, uint32_t, size_t>>& entries,
                              const nb::bytes& data) {
  std::vector<whittle::MapEntry> map;
  map.reserve(entries.size());
  for (const auto& [id, offset, size] : entries) map.push_back({id, offset, size});
  const whittle_specialization_info info{static_cast<uint32_t>(map.size()), map.data(), data.size(),
                                         data.data()};
  return tuple_of(without_gil([&] { return shader.specialize(info); }));
}

}  // namespace

NB_MODULE(_native, module) {
  nb::class_<whittle::PreparedShader>(module, "Shader")
      .def("optimized",
           [](const whittle::PreparedShader& shader) { return tuple_of(shader.optimized()); })
      .def("specialize", specialize_prepared);
  module.def("prepare", prepare);
  module.def("optimize_pipeline", optimize_pipeline);
  module.def("specialize", specialize);
  module.def("validate", validate);
  module.def("version", whittle_version);
}
