#include "solver/section_algebra.hpp"

#include <cmath>

namespace voxheat::solver {

void SectionAlgebra::reshape() {
  exchange_.plan(store_.blocks, store_.blocks.border(), store_.blocks.border());
  multigrid_.reshape();
}

std::span<double> SectionAlgebra::active(Vector& v, int slot) const {
  const Planes planes = multigrid_.planes(slot);
  return {v[slot].data() + planes.begin(), v[slot].data() + planes.end()};
}

Stencil<double> SectionAlgebra::stencil_of(const Vector& x, int slot) {
  Stencil<double> stencil{.rows = &store_.rows[slot], .planes = multigrid_.planes(slot), .x = x[slot].data()};
  for (int face = 0; face < face_count; ++face) {
    const Place place = store_.blocks.neighbors(slot)[face];
    if (place.is_local()) stencil.beyond[face] = Beyond<double>::in_block(x[place.slot].data(), face);
    if (place.is_remote()) stencil.beyond[face] = {exchange_.beyond(slot, face).data()};
  }
  return stencil;
}

void SectionAlgebra::look_ahead(int slot, const Vector& x, const Vector& y, Lookahead& ahead) const {
  const Planes planes = multigrid_.planes(slot);
  const RowBlock& rows = store_.rows[slot];
  // The section's own x has come already, as what lay beyond the one before it along x.
  const Place next = store_.blocks.neighbors(slot)[1];
  planes.look_ahead(x[next.is_local() ? next.slot : slot], ahead);
  ahead.add(&rows.outer, 1);
  planes.look_ahead(rows, ahead);
  planes.look_ahead(rows.own, ahead);
  planes.look_ahead(y[slot], ahead);
}

void SectionAlgebra::multiply(Vector& x, Vector& y) {
  settle(x);
  if (in_multigrid_ == &y) in_multigrid_ = nullptr;
  known_ = {&x, &y};
  const auto multiply_blocks = [&](std::span<const int> slots) {
    for (std::size_t i = 0; i < slots.size(); ++i) {
      Lookahead ahead;
      if (i + 1 < slots.size()) look_ahead(slots[i + 1], x, y, ahead);
      Stencil<double> stencil = stencil_of(x, slots[i]);
      stencil.ahead = &ahead;
      known_.share.add(kernels_.multiply(stencil, y[slots[i]].data()));
    }
  };
  exchange_.start(comm_, [&](int slot, int face, FaceValues& values) { copy_face(x[slot].data(), face, values); });
  multiply_blocks(store_.blocks.interior());
  exchange_.wait();
  multiply_blocks(store_.blocks.border());
}

void SectionAlgebra::precondition(Vector& r, Vector& z, Cycle cycle) {
  const double norm = std::sqrt(dot(r, r));
  if (in_multigrid_ != nullptr && in_multigrid_ != &z) settle(*in_multigrid_);
  // A power of two changes no digit.
  scale_ = std::isnormal(norm) ? std::ldexp(1.0, -std::ilogb(norm)) : 1;
  const double product = comm_.sum(multigrid_.apply(r, scale_, cycle));
  known_ = {&r, &z, {}, product / scale_};
  in_multigrid_ = &z;
}

void SectionAlgebra::combine(Vector& y, double a, const Vector& x, double b) {
  const bool from_multigrid = in_multigrid_ == &x;
  if (b != 0) settle(y);
  known_ = {&y, &y};
  for (int slot = 0; slot < store_.blocks.size(); ++slot) {
    const int first = multigrid_.planes(slot).begin();
    known_.share.add(from_multigrid
                         ? kernels_.coarse.combine(active(y, slot), a / scale_, multigrid_.x(slot).data() + first, b)
                         : kernels_.fine.combine(active(y, slot), a, x[slot].data() + first, b));
  }
  if (in_multigrid_ == &y) in_multigrid_ = nullptr;
}

double SectionAlgebra::dot(Vector& x, Vector& y) {
  if (std::minmax<const Vector*>(&x, &y) != std::minmax(known_.x, known_.y)) {
    settle(x);
    settle(y);
    known_ = {&x, &y};
    for (int slot = 0; slot < store_.blocks.size(); ++slot) {
      known_.share.add(kernels_.dot(active(x, slot), active(y, slot).data()));
    }
  }
  if (!known_.total) known_.total = comm_.sum(known_.share);
  return *known_.total;
}

void SectionAlgebra::settle(Vector& v) {
  if (in_multigrid_ == &v) combine(v, 1, v, 0);
}

void SectionAlgebra::fill(Vector& y, double value) {
  for (int slot = 0; slot < store_.blocks.size(); ++slot) std::ranges::fill(active(y, slot), value);
  if (in_multigrid_ == &y) in_multigrid_ = nullptr;
  known_ = {};
}

void SectionAlgebra::forget() {
  in_multigrid_ = nullptr;
  known_ = {};
}

}  // namespace voxheat::solver
