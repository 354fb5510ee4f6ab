#pragma once

#include <cstdint>
#include <vector>

#include "output/folder.hpp"
#include "output/stamp.hpp"
#include "parallel/comm.hpp"
#include "voxheat/simulation.hpp"

namespace voxheat {

/// The field and body files of a run, and the indexes by which ParaView finds them. An index names a file only while
/// it is whole. Every call is collective, and throws RunError.
class Frames {
 public:
  Frames(const Comm& comm, const OutputFolder& folder) : comm_(comm), folder_(folder) {}

  /// Takes over the frames in the folder up to `step`, and removes the later ones.
  void resume_after(std::int64_t step, double seconds_per_step);
  /// Frames come in the order of their steps. If the stamp's step has its frame already, nothing happens.
  void write(Simulation& simulation, const Stamp& stamp);
  /// Returns once the disk has the frames written so far.
  void sync();

 private:
  struct Frame {
    std::int64_t step = 0;
    double time = 0;
  };

  void write_indexes() const;

  const Comm& comm_;
  const OutputFolder& folder_;
  std::int64_t last_step_ = -1;
  std::int64_t synced_step_ = -1;
  std::vector<Frame> fields_;  ///< Only the root knows those from before a restart.
  std::vector<Frame> bodies_;
};

}  // namespace voxheat
