#include "solver/smoother.hpp"

#include <bit>

#include "solver/coarsen.hpp"

namespace voxheat::solver {
namespace {

bool is_red(SectionKey key) { return std::popcount(bits(key) & 7) % 2 == 0; }

}  // namespace

template <class Real>
void Smoother<Real>::reshape() {
  work_.resize(blocks_.size());
  states_.resize(blocks_.size());
  for (Color* color : {&red_, &black_}) {
    color->border.clear();
    color->interior.clear();
  }
  for (const int slot : blocks_.border()) (is_red(blocks_.key(slot)) ? red_ : black_).border.push_back(slot);
  for (const int slot : blocks_.interior()) (is_red(blocks_.key(slot)) ? red_ : black_).interior.push_back(slot);
  red_.exchange.plan(blocks_, red_.border, black_.border);
  black_.exchange.plan(blocks_, black_.border, red_.border);

  for (int slot = 0; slot < blocks_.size(); ++slot) {
    State& state = states_[slot];
    state.has_news |= std::exchange(state.joined, blocks_.joined_faces(slot)) != blocks_.joined_faces(slot);
    Color& other = is_red(blocks_.key(slot)) ? black_ : red_;
    for (int face = 0; face < face_count; ++face) {
      const Place place = blocks_.neighbors(slot)[face];
      state.beyond[face] = place.is_local()    ? work_[place.slot].faces[opposite(face)].data()
                           : place.is_remote() ? other.exchange.beyond(slot, face).data()
                                               : nullptr;
    }
  }
}

template <class Real>
void Smoother<Real>::refresh(int slot) {
  State& state = states_[slot];
  state.survey = kernels_.of<Real>().invert(rows_[slot], work_[slot].inverse.data());
  state.survey.planes.clear_others(work_[slot].x);
  state.has_news = true;
}

template <class Real>
float Smoother<Real>::coupling() const {
  float largest = 0;
  for (const State& state : states_) largest = std::max(largest, state.survey.coupling);
  return largest;
}

template <class Real>
Visit Smoother<Real>::visit_of(int slot, bool has_coarser) {
  Work& work = work_[slot];
  return {.links = &rows_[slot],
          .inverse = work.inverse.data(),
          .planes = planes(slot),
          .beyond = states_[slot].beyond,
          .x = work.x.data(),
          .faces = states_[slot].joined != 0 ? &work.faces : nullptr,
          .coarse = has_coarser ? &work.coarse : nullptr};
}

template <class Real>
void Smoother<Real>::look_ahead(int slot, const Field<Real>& b, bool reads_beyond, Lookahead& ahead) const {
  if (slot < 0) return;
  const Work& work = work_[slot];
  planes(slot).look_ahead(b[slot], ahead);
  planes(slot).look_ahead(work.inverse, ahead);
  planes(slot).look_ahead(rows_[slot], ahead);
  if (reads_beyond) {
    ahead.add(&rows_[slot].outer, 1);
    for (const float* beyond : states_[slot].beyond) ahead.add(beyond, beyond != nullptr ? face_voxels : 0);
  }
  ahead.add(&work.coarse, 1);
  ahead.add(&work.faces, 1);
  planes(slot).look_ahead(work.x, ahead);
}

template <class Real>
void Smoother<Real>::share_faces(Color& color) {
  color.exchange.start(comm_, [&](int slot, int face, FloatFace& values) { values = work_[slot].faces[face]; });
}

template <class Real>
template <class Job>
void Smoother<Real>::for_color(Color& color, bool share, Job&& job) {
  const auto work_through = [&](const std::vector<int>& slots) {
    for (std::size_t i = 0; i < slots.size(); ++i) job(slots[i], i + 1 < slots.size() ? slots[i + 1] : -1);
  };
  work_through(color.border);
  if (share) share_faces(color);
  work_through(color.interior);
  color.exchange.wait();
}

template <class Real>
void Smoother<Real>::descend(const Field<Real>& b, Real scale, bool has_coarser) {
  const auto sweep = [&](int slot, int next, bool reads_beyond) {
    Lookahead ahead;
    look_ahead(next, b, reads_beyond, ahead);
    Visit visit = visit_of(slot, has_coarser);
    visit.ahead = &ahead;
    if (!reads_beyond) visit.beyond = {};
    kernels_.of<Real>().descend(visit, b[slot].data(), scale);
  };
  for_color(red_, true, [&](int slot, int next) { sweep(slot, next, false); });
  for_color(black_, has_coarser, [&](int slot, int next) { sweep(slot, next, true); });
  if (!has_coarser) return;

  // The red blocks took their residual while black was still 0.
  for_color(red_, false, [&](int slot, int) {
 for (int face = 0; face < face_count; ++face) {
      const float* beyond = states_[slot].beyond[face];
      if (beyond != nullptr) restrict_face(rows_[slot].outer[face], beyond, face, work_[slot].coarse);
    }
  });
}

template <class Real>
void Smoother<Real>::ascend(const Field<Real>& b, Real scale, bool has_coarser, ExactSum* product) {
  // The black blocks go first, and must see the red ones corrected.
  if (has_coarser) {
    for_color(red_, true, [&](int slot, int) {
 Work& work = work_[slot];
      for (int face = 0; face < face_count; ++face) {
        if (states_[slot].beyond[face] != nullptr) prolong_face(work.coarse, face, work.faces[face]);
      }
    });
  }

  const auto sweep = [&](int slot, int next, bool publish) {
    Lookahead ahead;
    look_ahead(next, b, true, ahead);
    Visit visit = visit_of(slot, has_coarser);
    visit.ahead = &ahead;
    if (!publish) visit.faces = nullptr;
    const double part = kernels_.of<Real>().ascend(visit, b[slot].data(), scale);
    if (product != nullptr) product->add(part);
  };
  for_color(black_, true, [&](int slot, int next) { sweep(slot, next, true); });
  // Only `multiply_add` reads the last faces of red.
  for_color(red_, false, [&](int slot, int next) { sweep(slot, next, std::is_same_v<Real, float>); });
}

template <class Real>
void Smoother<Real>::multiply_add(float a, float b, Field<float>& y) requires std::is_same_v<Real, float> {
  const auto multiply = [&](int slot, int) {
    Stencil<float> stencil{.rows = &rows_[slot], .planes = planes(slot), .x = work_[slot].x.data()};
    for (int face = 0; face < face_count; ++face) {
      if (const float* beyond = states_[slot].beyond[face]) stencil.beyond[face] = {beyond};
    }
    kernels_.multiply_add(stencil, a, b, y[slot].data());
  };
  share_faces(red_);
  for_color(red_, false, multiply);
  for_color(black_, false, multiply);
}

template class Smoother<double>;
template class Smoother<float>;

}  // namespace voxheat::solver
