#include "sil/autodiff/shadowed_body.h"

#include "sil/autodiff/signature.h"

namespace whittle::sil::autodiff {

ShadowedBody::ShadowedBody(Leaves& leaves, Activity& activity, Mode mode, Function& derivative)
    : leaves(leaves),
      activity(activity),
      mode(mode),
      shadows(activity.function().value_id_limit()),
      copy(activity.function(), derivative,
           arguments_for(derivative, activity, mode, shadows, tape)) {}

Value* ShadowedBody::shadow_or_zero(Builder& builder, const Value* value, size_t lane) {
  if (activity.is_active(value)) return shadow(value, lane);
  if (!leaves.has_any(value->type)) return copy[value];
  if (is_numeric(value->type)) return zero_of(builder, value->type);
  Value* slot = allocate(builder, value->type);
  initialize(builder, slot, copy[value]);
  leaves.clear(builder, slot, place);
  Value* zero = temporaries.keep(load(builder, "take", slot));
  deallocate(builder, slot);
  return zero;
}

void ShadowedBody::initialize_to_zero(Builder& builder, Value* destination, const Value* model) {
  builder.emit("copy_addr %0 to [init] %1", {copy[model], destination});
  leaves.clear(builder, destination, place);
}

}  // namespace whittle::sil::autodiff
