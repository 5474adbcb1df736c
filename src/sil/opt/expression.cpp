#include "sil/opt/expression.h"

#include <algorithm>

namespace whittle::sil {

std::string operation_label(const Instruction& instruction) {
  std::string label(info(instruction.op).name);
  for (const std::string_view attribute : instruction.attributes)
    label.append("[").append(attribute);
  label.append(" ").append(instruction.syntax);
  std::ranges::replace(label, char{kTypedOperandHole}, char{kOperandHole});
  for (const Type type : instruction.types) label.append("$").append(type.text());
  return label;
}

}  // namespace whittle::sil
