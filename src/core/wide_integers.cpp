#include "core/wide_integers.h"

#include <boost/multiprecision/cpp_int.hpp>
#include <map>

namespace whittle::core {
namespace {

namespace mp = boost::multiprecision;
using Wide = mp::number<mp::cpp_int_backend<>, mp::et_off>;

class WideTable final : public WideIntegers {
 public:
  uint64_t number(uint32_t width, std::span<const uint64_t> words) override {
    if (width <= kWordBits) return words.front();
    Wide value;
    mp::import_bits(value, words.begin(), words.end(), kWordBits, /*msv_first=*/false);
    return intern(width, value);
  }

  std::vector<uint64_t> words(uint32_t width, uint64_t number) const override {
    std::vector<uint64_t> words((width + kWordBits - 1) / kWordBits);
    mp::export_bits(value(width, number), words.begin(), kWordBits, /*msv_first=*/false);
    return words;
  }

  Computed<uint64_t> compute(Operation operation, uint64_t a, uint64_t b) override {
    const uint32_t width = operation.width;
    const Wide right = is_cast(operation.opcode) ? Wide() : value(width, b);
    const Computed<Wide> result =
        Arithmetic<Wide>(width).compute(operation, value(width, a), right);
    return {result.outcome, intern(result_width(operation), result.value)};
  }

 private:
  uint64_t intern(uint32_t width, const Wide& value) {
    if (width <= kWordBits) return static_cast<uint64_t>(value);
    const auto [entry, is_new] = numbers_.try_emplace(value, values_.size());
    if (is_new) values_.push_back(&entry->first);
    return entry->second;
  }

  Wide value(uint32_t width, uint64_t number) const {
    return width <= kWordBits ? Wide(number) : *values_[number];
  }

  std::map<Wide, uint64_t> numbers_;
  std::vector<const Wide*> values_;
};

}  // namespace

std::unique_ptr<WideIntegers> WideIntegers::create() { return std::make_unique<WideTable>(); }

}  // namespace whittle::core
