// The product, the diagonal and the vector kernels. Included once for each instruction set, so it has no guard.

HWY_BEFORE_NAMESPACE();
namespace voxheat::solver::HWY_NAMESPACE {

/// Calls `finish(i, x_i, sum of link (x_i - x_j))` for each vector of one row.
template <class Real, class Finish>
HWY_INLINE void row_outflow(const Stencil<Real>& stencil, int y, int z, Finish& finish) {
  using Shift = Shifter<Real>;
  const Links& links = *stencil.rows;
  const int spot = y + z * section_edge;
  const int row = spot * section_edge;
  const Real* x = stencil.x + row;
  const CrossLinks cross(links, y, z);
  const std::array<const Real*, 4> beside{y == 0 ? stencil.beyond[2].at(2, z * section_edge) : x - section_edge,
                                          y == 15 ? stencil.beyond[3].at(3, z * section_edge) : x + section_edge,
                                          z == 0 ? stencil.beyond[4].at(4, y * section_edge) : x - face_voxels,
                                          z == 15 ? stencil.beyond[5].at(5, y * section_edge) : x + face_voxels};

  // Along x each flow is computed once, and handed on to the next lane.
  auto handed_on = splat<Real>(links.outer[0][spot] * (*stencil.beyond[0].at(0, spot) - x[0]));
#pragma GCC unroll 8
  for (int i = 0; i < section_edge; i += lanes<Real>) {
    const auto center = load(x + i);
    auto link = load_as<Real>(&links.inner[0][row + i]);
    Vector<Real> next;
    if (i + lanes<Real> < section_edge) {
      next = load(x + i + 1);
    } else {
      next = Shift::with_last(Shift::rotate_down(center), splat(*stencil.beyond[1].at(1, spot)));
      link = Shift::with_last(link, splat<Real>(links.outer[1][spot]));
    }
    const auto flow = link * (center - next);
    const auto rotated = Shift::rotate_up(flow);
    auto sum = flow - Shift::with_first(rotated, handed_on);
    handed_on = rotated;
#pragma GCC unroll 4
    for (int side = 0; side < 4; ++side) {
      sum = hn::MulAdd(load_as<Real>(cross.of_face[side] + i), center - load(beside[side] + i), sum);
    }
    finish(row + i, center, sum);
  }
}

template <class Real, class Finish>
HWY_INLINE void for_each_outflow(const Stencil<Real>& shared, Finish finish) {
  const Stencil<Real> stencil = shared;  // No store can change a copy, so its pointers stay in registers.
  Lookahead nothing_ahead;
  Lookahead& ahead = stencil.ahead != nullptr ? *stencil.ahead : nothing_ahead;
  for (int z = stencil.planes.first; z < stencil.planes.last; ++z) {
    row_outflow(stencil, 0, z, finish);
    for (int y = 1; y < 15; ++y) {
      if (y % 3 != 0) Lookahead::fetch(ahead.take(), 0, 16);
      row_outflow(stencil, y, z, finish);
    }
    row_outflow(stencil, 15, z, finish);
  }
}

inline double multiply(const Stencil<double>& stencil, double* y) {
  const double* own = stencil.rows->own.data();
  auto sum = splat(0.0);
  for_each_outflow(stencil, [&](int i, Vector<double> x, Vector<double> outflow) HWY_ATTR {
    const auto product = hn::MulAdd(load(own + i), x, outflow);
    store(product, y + i);
    sum = hn::MulAdd(x, product, sum);
  });
  return sum_of<double>(sum);
}

inline void inflow(const Stencil<double>& stencil, double* y) {
  for_each_outflow(stencil, [&](int i, Vector<double>, Vector<double> out) HWY_ATTR { store(hn::Neg(out), y + i); });
}

inline void multiply_add(const Stencil<float>& stencil, float a, float b, float* y) {
  const float* own = stencil.rows->own.data();
  for_each_outflow(stencil, [&](int i, Vector<float> x, Vector<float> outflow) HWY_ATTR {
    store(hn::MulAdd(splat(a), hn::MulAdd(load(own + i), x, outflow), splat(b) * load(y + i)), y + i);
  });
}

/// Folds `add_term(i, sum)` over a span, in four chains that hide the latency of the additions.
template <class Term>
HWY_INLINE Vector<double> sum_terms(std::size_t count, Term add_term) {
  Vector<double> sums[4] = {splat(0.0), splat(0.0), splat(0.0), splat(0.0)};
  for (std::size_t i = 0; i < count; i += 4 * lanes<double>) {
#pragma GCC unroll 4
    for (int chain = 0; chain < 4; ++chain) sums[chain] = add_term(i + chain * lanes<double>, sums[chain]);
  }
  return (sums[0] + sums[1]) + (sums[2] + sums[3]);
}

inline double dot(std::span<const double> x, const double* y) {
  return sum_of<double>(sum_terms(
      x.size(), [&](std::size_t i, Vector<double> sum) HWY_ATTR { return hn::MulAdd(load(&x[i]), load(y + i), sum); }));
}

template <class Real>
double combine(std::span<double> y, double a, const Real* x, double b) {
  return sum_of<double>(sum_terms(y.size(), [&](std::size_t i, Vector<double> sum) HWY_ATTR {
    const auto value = hn::MulAdd(splat(a), load_as<double>(x + i), b == 0 ? splat(0.0) : splat(b) * load(&y[i]));
    store(value, &y[i]);
    return hn::MulAdd(value, value, sum);
  }));
}

/// Calls `finish(i, sum of the links)` for each vector of one row.
template <class Finish>
HWY_INLINE void row_links(const Links& links, int y, int z, Finish finish) {
  using Shift = Shifter<float>;
  const int spot = y + z * section_edge;
  const CrossLinks cross(links, y, z);
  auto handed_on = splat(links.outer[0][spot]);
  for (int i = 0; i < section_edge; i += lanes<float>) {
    auto sum = load(&links.inner[0][spot * section_edge + i]);
    const auto rotated = Shift::rotate_up(sum);
    if (i + lanes<float> == section_edge) sum = Shift::with_last(sum, splat(links.outer[1][spot]));
    sum += Shift::with_first(rotated, handed_on);
    handed_on = rotated;
    for (const float* link : cross.of_face) sum += load(link + i);
    finish(spot * section_edge + i, sum);
  }
}

template <class Real>
Survey invert(const Rows<Real>& rows, float* inverse) {
  const Tag<float> d;
  const auto zero = hn::Zero(d);
  auto coupling = zero;
  Planes planes{0, 0};
  for (int z = 0; z < section_edge; ++z) {
    auto largest = zero;
    for (int y = 0; y < section_edge; ++y) {
      row_links(rows, y, z, [&](int i, Vector<float> links) HWY_ATTR {
        const auto diagonal = links + load_floats(&rows.own[i]);
        const auto inverted =
            hn::IfThenElseZero(diagonal > zero, splat(1.0F) / hn::Max(diagonal, splat(least_diagonal)));
        store(inverted, inverse + i);
        coupling = hn::Max(coupling, links * inverted);
        largest = hn::Max(largest, diagonal);
      });
    }
    if (hn::AllTrue(d, largest == zero)) continue;
    if (planes.last == 0) planes.first = z;
    planes.last = z + 1;
  }
  return {planes, hn::GetLane(hn::MaxOfLanes(d, coupling))};
}

}  // namespace voxheat::solver::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
