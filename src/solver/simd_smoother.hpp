// Red-black sweeps over one block. Included once for each instruction set, so it has no guard.
//
// Two rows that are neighbors along y hold one voxel of each color at every x. A blend of their even and odd lanes is
// therefore a full vector of one color, and a plane packs into 128 values of each color with lane i still at x = i.
// The sweeps follow each other up the block, one plane apart, so each plane comes from memory once.

HWY_BEFORE_NAMESPACE();
namespace voxheat::solver::HWY_NAMESPACE {

inline constexpr int red = 0;
inline constexpr int black = 1;
inline constexpr int packed_voxels = face_voxels / 2;
inline constexpr int half_sweeps = 2 * sweep_count;

/// Where the voxels of one color lie in a plane.
struct Packing {
  int even_row;  ///< The offset in a pair of rows of the one that has the color in its even lanes.
  int odd_row;

  HWY_INLINE Packing(int z, int color) : even_row(((z + color) & 1) * section_edge), odd_row(section_edge - even_row) {}

  /// The pair of rows that packs to place `i`.
  static HWY_INLINE int pair_of(int i) { return i + (i & -section_edge); }

  HWY_INLINE Vector<float> pick(const float* pair) const {
    return hn::OddEven(load(pair + odd_row), load(pair + even_row));
  }
  HWY_INLINE Vector<float> pick_other(const float* pair) const {
    return hn::OddEven(load(pair + even_row), load(pair + odd_row));
  }
};

/// The last few packed planes of one color, each between two rows of zeros.
class Window {
 public:
  HWY_INLINE explicit Window(Planes planes) {
    for (int plane = 0; plane <= depth + 1; ++plane) std::fill_n(values_ + plane * pitch, section_edge, 0.0F);
    float* const first = values_ + section_edge;
    for (int i = 0; i < packed_voxels; i += lanes<float>) store(splat(0.0F), first + depth * pitch + i);
    planes_.fill(first + depth * pitch);
    for (int z = planes.first; z < planes.last; ++z) planes_[z + 1] = first + z % depth * pitch;
  }

  /// Zeros beyond the block's planes.
  HWY_INLINE float* operator[](int z) { return planes_[z + 1]; }

 private:
  static constexpr int depth = 8;
  static constexpr int pitch = packed_voxels + section_edge;
  static_assert(depth >= half_sweeps + 2);

  alignas(64) float values_[(depth + 1) * pitch + section_edge];
  std::array<float*, section_edge + 2> planes_;
};

/// Calls `finish(i, sum of link x_j)` for each packed vector of one color in plane z. `other` is the other color.
template <class Finish>
HWY_INLINE void for_each_pull(const Visit& visit, Window& other, int z, int color, Lookahead& ahead, Finish finish) {
  using Shift = Shifter<float>;
  const Packing packing(z, color);
  const auto& inner = visit.links->inner;
  const float* along_x = &inner[0][visit.repeats.source(z)];
  const float* along_y = along_x + section_voxels;
  const float* upward = along_y + section_voxels;
  const float* downward = &inner[2][visit.repeats.source(std::max(z - 1, 0))];
  const float* level = other[z];
  const float* above = other[z + 1];
  const float* below = other[z - 1];
  // Along y, a voxel has one neighbor in its own pair of rows, and one in the pair before or after. Before the first
  // pair, as below the first plane, any link will do, since it meets the window's zeros.
  const int even_away = packing.even_row - packing.odd_row;

  auto handed_on = splat(0.0F);
#pragma GCC unroll 8
  for (int i = 0; i < packed_voxels; i += lanes<float>) {
    const int pair = Packing::pair_of(i);
    if (i % section_edge == 0 && i % 64 != 0) ahead.fetch<4>();
    const auto center = load(level + i);
    // The last link of a row is 0, so nothing is handed from one row to the next.
    const auto rotated = Shift::rotate_up(packing.pick_other(along_x + pair) * center);
    auto sum = lanes<float> == section_edge ? rotated : Shift::with_first(rotated, handed_on);
    handed_on = rotated;
    const auto next = lanes<float> == section_edge ? Shift::rotate_down(center) : load(level + i + 1);
    sum = hn::MulAdd(packing.pick(along_x + pair), next, sum);
    sum = hn::MulAdd(load(along_y + pair), center, sum);
    const auto link_away = hn::OddEven(load(along_y + pair - even_away), load(along_y + pair + even_away));
    auto rest = link_away * hn::OddEven(load(level + i - even_away), load(level + i + even_away));
    rest = hn::MulAdd(packing.pick(downward + pair), load(below + i), rest);
    rest = hn::MulAdd(packing.pick(upward + pair), load(above + i), rest);
    finish(i, sum + rest);
  }
}

/// The state of one visit, and its operations on one plane.
class Sweeper {
 public:
  HWY_INLINE explicit Sweeper(const Visit& visit) : visit_(visit), x_{Window(visit.planes), Window(visit.planes)} {}

  /// Packs the right-hand side, with what flows in from beyond the block.
  template <class Real>
  HWY_INLINE void load_rhs(int z, const Real* b, Real scale) {
    for (int i = 0; i < face_voxels; i += lanes<float>) {
      if (i % 64 == 0) ahead_.fetch<4>();
      store(load_floats(b + z * face_voxels + i, scale), plane_ + i);
    }
    add_beyond(z);
    const Packing packing(z, red);
    for (int i = 0; i < packed_voxels; i += lanes<float>) {
      if (i % 64 == 0) ahead_.fetch<4>();
      store(packing.pick(plane_ + Packing::pair_of(i)), rhs(red, z) + i);
      store(packing.pick_other(plane_ + Packing::pair_of(i)), rhs(black, z) + i);
    }
  }

  /// The first half sweep, for which all neighbors are 0.
  HWY_INLINE void start_red(int z) {
    const Packing packing(z, red);
    const float* inverse = visit_.inverse + visit_.repeats.source(z);
    const float* b = rhs(red, z);
    float* x = x_[red][z];
    for (int i = 0; i < packed_voxels; i += lanes<float>) {
      store(load(b + i) * packing.pick(inverse + Packing::pair_of(i)), x + i);
    }
  }

  /// Also writes the change to `change`, unless that is null.
  HWY_NOINLINE void relax(int z, int color, float* change) {
    const Packing packing(z, color);
    const float* inverse = visit_.inverse + visit_.repeats.source(z);
    const float* b = rhs(color, z);
    float* x = x_[color][z];
    for_each_pull(visit_, x_[1 - color], z, color, ahead_, [&](int i, Vector<float> pull) HWY_ATTR {
      const auto value = (load(b + i) + pull) * packing.pick(inverse + Packing::pair_of(i));
      if (change != nullptr) store(value - load(x + i), change + i);
      store(value, x + i);
    });
  }

  /// Black rows hold exactly after the last half sweep, and red ones held before it. So the residual is what the
  /// change of black pulls on red, and no large terms cancel in it.
  HWY_INLINE void restrict_residual(int z, Window& black_change) {
    const Tag<float> d;
    for_each_pull(visit_, black_change, z, red, ahead_,
                  [&](int i, Vector<float> pull) HWY_ATTR { store(pull, plane_ + i); });
    float* cells = visit_.coarse->data() + z / 2 * packed_voxels / 2;
    for (int i = 0; i < packed_voxels / 2; i += lanes<float>) {
      const auto low = load(plane_ + 2 * i);
      const auto high = load(plane_ + 2 * i + lanes<float>);
      store(load(cells + i) + (hn::ConcatEven(d, high, low) + hn::ConcatOdd(d, high, low)), cells + i);
    }
  }

  /// The way up begins by overwriting black, so red is all that it needs.
  HWY_INLINE void keep_red(int z) { copy(x_[red][z], packed_voxels, kept_red(z)); }

  HWY_INLINE void resume_red(int z) {
    const Tag<float> d;
    const auto doubled = hn::IndicesFromVec(d, hn::ShiftRight<1>(hn::Iota(Shifter<float>::Index(), 0)));
    const float* cells =
        visit_.coarse != nullptr ? visit_.coarse->data() + z / 2 * packed_voxels / 2 : zero_face<float>.data();
    const float* kept = kept_red(z);
    float* x = x_[red][z];
    for (int i = 0; i < packed_voxels; i += lanes<float>) {
      const auto correction = hn::ZeroExtendVector(d, hn::LoadU(hn::Half<Tag<float>>(), cells + i / 2));
      store(load(kept + i) + hn::TableLookupLanes(correction, doubled), x + i);
    }
  }

  HWY_INLINE void unpack(int z, float* plane) {
    const Packing packing(z, red);
    const float* reds = x_[red][z];
    const float* blacks = x_[black][z];
    for (int i = 0; i < packed_voxels; i += lanes<float>) {
      if (i % 32 == 0) ahead_.fetch<4>();
      store(hn::OddEven(load(blacks + i), load(reds + i)), plane + Packing::pair_of(i) + packing.even_row);
      store(hn::OddEven(load(reds + i), load(blacks + i)), plane + Packing::pair_of(i) + packing.odd_row);
    }
  }

  HWY_INLINE void publish(int z) {
    if (visit_.faces == nullptr) return;
    unpack(z, plane_);
    FloatFaces& faces = *visit_.faces;
    for (int y = 0; y < section_edge; ++y) {
      faces[0][y + z * section_edge] = plane_[y * section_edge];
      faces[1][y + z * section_edge] = plane_[y * section_edge + 15];
    }
    copy(plane_, section_edge, &faces[2][z * section_edge]);
    copy(plane_ + 15 * section_edge, section_edge, &faces[3][z * section_edge]);
    if (z == 0) copy(plane_, face_voxels, faces[4].data());
    if (z == 15) copy(plane_, face_voxels, faces[5].data());
  }

 private:
  static HWY_INLINE void copy(const float* from, int count, float* to) {
    for (int i = 0; i < count; i += lanes<float>) store(load(from + i), to + i);
  }

  /// In the upper half of x, where the result overwrites it only after it has been read.
  HWY_INLINE float* kept_red(int z) const {
    return visit_.x + visit_.planes.end() - (visit_.planes.last - z) * packed_voxels;
  }
  HWY_INLINE float* rhs(int color, int z) { return rhs_[color][z & 7]; }

  HWY_INLINE void add_flow(int face, int spot, int count, float* to) const {
    if (visit_.beyond[face] == nullptr) return;
    for (int i = 0; i < count; i += lanes<float>) {
      const auto link = load(&visit_.links->outer[face][spot + i]);
      store(hn::MulAdd(link, load(visit_.beyond[face] + spot + i), load(to + i)), to + i);
    }
  }

  HWY_INLINE void add_beyond(int z) {
    using Shift = Shifter<float>;
    if (z == 0) add_flow(4, 0, face_voxels, plane_);
    if (z == 15) add_flow(5, 0, face_voxels, plane_);
    add_flow(2, z * section_edge, section_edge, plane_);
    add_flow(3, z * section_edge, section_edge, plane_ + 15 * section_edge);
    if (visit_.beyond[0] == nullptr && visit_.beyond[1] == nullptr) return;
    alignas(64) float ends[2][section_edge] = {};
    add_flow(0, z * section_edge, section_edge, ends[0]);
    add_flow(1, z * section_edge, section_edge, ends[1]);
    for (int y = 0; y < section_edge; ++y) {
      float* first = plane_ + y * section_edge;
      float* last = first + section_edge - lanes<float>;
      store(Shift::with_first(load(first), load(first) + splat(ends[0][y])), first);
      store(Shift::with_last(load(last), load(last) + splat(ends[1][y])), last);
    }
  }

  const Visit visit_;
  Lookahead ahead_ = visit_.ahead != nullptr ? *visit_.ahead : Lookahead();
  Window x_[2];
  alignas(64) float rhs_[2][8][packed_voxels];
  alignas(64) float plane_[face_voxels];
};

template <class Real>
void descend(const Visit& visit, const Real* b, Real scale) {
  const Planes planes = visit.planes;
  Sweeper sweeper(visit);
  Window black_change(planes);
  if (visit.coarse != nullptr) visit.coarse->fill(0);
  for (int front = planes.first; front < planes.last + half_sweeps; ++front) {
    if (planes.contains(front)) {
      sweeper.load_rhs(front, b, scale);
      sweeper.start_red(front);
    }
    for (int half = 1; half < half_sweeps - 1; ++half) {
      if (planes.contains(front - half)) sweeper.relax(front - half, half % 2, nullptr);
    }
    if (const int z = front - (half_sweeps - 1); planes.contains(z)) {
      sweeper.relax(z, black, black_change[z]);
      sweeper.keep_red(z);
      sweeper.publish(z);
    }
    if (const int z = front - half_sweeps; planes.contains(z) && visit.coarse != nullptr) {
      sweeper.restrict_residual(z, black_change);
    }
  }
}

template <class Real>
double ascend(const Visit& visit, const Real* b, Real scale) {
  const Planes planes = visit.planes;
  Sweeper sweeper(visit);
  auto sum = splat(0.0);
  for (int front = planes.first; front < planes.last + half_sweeps; ++front) {
    if (planes.contains(front)) {
      sweeper.load_rhs(front, b, scale);
      sweeper.resume_red(front);
    }
    for (int half = 1; half <= half_sweeps; ++half) {
      if (planes.contains(front - half)) sweeper.relax(front - half, half % 2, nullptr);
    }
    if (const int z = front - half_sweeps; planes.contains(z)) {
      float* x = visit.x + z * face_voxels;
      sweeper.unpack(z, x);
      sweeper.publish(z);
      sum += sum_terms(face_voxels, [&](std::size_t i, Vector<double> part) HWY_ATTR {
        return hn::MulAdd(load_as<double>(b + z * face_voxels + i), load_as<double>(x + i), part);
      });
    }
  }
  return sum_of<double>(sum);
}

}  // namespace voxheat::solver::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
