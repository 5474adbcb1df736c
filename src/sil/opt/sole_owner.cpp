#include "sil/opt/sole_owner.h"

namespace whittle::sil {

std::vector<Function*> remove_second_owners(Module& /*module*/, const PassOptions& /*options*/) {
  return {};
}

}  // namespace whittle::sil
