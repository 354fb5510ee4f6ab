// Vector helpers of the fast kernels. Included once for each instruction set, so it has no guard.

HWY_BEFORE_NAMESPACE();
namespace voxheat::solver::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

/// At most one row of a block.
template <class Real>
using Tag = hn::CappedTag<Real, section_edge>;
template <class Real>
using Vector = hn::Vec<Tag<Real>>;
template <class Real>
inline constexpr int lanes = static_cast<int>(hn::MaxLanes(Tag<Real>()));

template <class Real>
HWY_INLINE Vector<Real> load(const Real* from) {
  return hn::LoadU(Tag<Real>(), from);
}

template <class Real>
HWY_INLINE void store(Vector<Real> values, Real* to) {
  hn::StoreU(values, Tag<Real>(), to);
}

template <class Real>
HWY_INLINE Vector<Real> splat(Real value) {
  return hn::Set(Tag<Real>(), value);
}

template <class Real>
HWY_INLINE Real sum_of(Vector<Real> values) {
  return hn::GetLane(hn::SumOfLanes(Tag<Real>(), values));
}

/// Loads one vector of `To`, which is at least as wide as `From`.
template <class To, class From>
HWY_INLINE Vector<To> load_as(const From* from) {
  if constexpr (std::is_same_v<To, From>) {
    return load(from);
  } else {
    return hn::PromoteTo(Tag<To>(), hn::LoadU(hn::Rebind<From, Tag<To>>(), from));
  }
}

/// Scales first, since the values themselves may lie beyond the range of float.
template <class Real>
HWY_INLINE Vector<float> load_floats(const Real* from, Real scale = 1) {
  if constexpr (std::is_same_v<Real, float>) {
    return load(from) * splat(scale);
  } else {
    const hn::Half<Tag<float>> half;
    return hn::Combine(Tag<float>(), hn::DemoteTo(half, load(from + lanes<double>) * splat(scale)),
                       hn::DemoteTo(half, load(from) * splat(scale)));
  }
}

/// Moves values one lane along a row.
template <class Real>
struct Shifter {
  using Index = hn::RebindToSigned<Tag<Real>>;

  /// Lane i gets lane i - 1, and the first gets the last.
  static HWY_INLINE Vector<Real> rotate_up(Vector<Real> values) { return rotate(values, lanes<Real> - 1); }
  static HWY_INLINE Vector<Real> rotate_down(Vector<Real> values) { return rotate(values, 1); }

  static HWY_INLINE Vector<Real> with_first(Vector<Real> values, Vector<Real> first) {
    return hn::IfThenElse(hn::FirstN(Tag<Real>(), 1), first, values);
  }
  static HWY_INLINE Vector<Real> with_last(Vector<Real> values, Vector<Real> last) {
    return hn::IfThenElse(hn::FirstN(Tag<Real>(), lanes<Real> - 1), values, last);
  }

  static HWY_INLINE Vector<Real> rotate(Vector<Real> values, int by) {
    const auto sources = hn::And(hn::Iota(Index(), by), hn::Set(Index(), lanes<Real> - 1));
    return hn::TableLookupLanes(values, hn::IndicesFromVec(Tag<Real>(), sources));
  }
};

/// The links of one row of 16 voxels, toward the rows beside it along y and z.
struct CrossLinks {
  std::array<const float*, 4> of_face;

  HWY_INLINE CrossLinks(const Links& links, int y, int z) {
    const int row = y * section_edge + z * face_voxels;
    of_face = {y == 0 ? &links.outer[2][z * section_edge] : &links.inner[1][row - section_edge],
               y == 15 ? &links.outer[3][z * section_edge] : &links.inner[1][row],
               z == 0 ? &links.outer[4][y * section_edge] : &links.inner[2][row - face_voxels],
               z == 15 ? &links.outer[5][y * section_edge] : &links.inner[2][row]};
  }
};

}  // namespace voxheat::solver::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
