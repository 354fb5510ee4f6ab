#pragma once

#include "heat/domain.hpp"

namespace voxheat {

/// Before a steady solve, sets the pieces of solid in which no heat will flow, and leaves their rows out. A piece that
/// nothing anchors takes its mean temperature; one whose anchors all agree takes theirs. Collective. Throws InputError
/// if heat is fed into a piece that has no anchor.
void settle_still_pieces(Domain& domain);

}  // namespace voxheat
