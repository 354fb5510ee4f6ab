#pragma once

#include <mpi.h>

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>

#include "voxheat/case.hpp"
#include "voxheat/errors.hpp"
#include "voxheat/report.hpp"
#include "voxheat/snapshot.hpp"

namespace voxheat {

struct Engine;

/// A case in motion, spread over the ranks of a communicator.
///
/// Every call that is not const is collective: all ranks make it, in the same order and with the same arguments.
/// A call that fails throws InputError or RunError on all of them. After an InputError nothing has changed. After a
/// step has thrown RunError, the state can be read but not stepped or saved.
class Simulation {
 public:
  /// MPI must be running. PETSc is started here unless the program has started it.
  Simulation(Case description, MPI_Comm comm);
  /// Goes on from a saved state of the same case, whose `time.end` may differ.
  Simulation(Case description, MPI_Comm comm, const StoredState& state);
  ~Simulation();
  Simulation(Simulation&&) noexcept;
  Simulation& operator=(Simulation&&) noexcept;

  /// Takes one step, or solves a steady case. The report holds until the next step.
  const StepReport& step();

  [[nodiscard]] const Case& description() const;
  [[nodiscard]] bool finished() const;
  [[nodiscard]] double time() const;
  [[nodiscard]] std::int64_t steps() const;
  /// Of the last step; before the first, the sections awake at the start.
  [[nodiscard]] const StepReport& last_step() const;
  /// Those of the survey, then every notice of a step.
  [[nodiscard]] std::span<const std::string> warnings() const;

  /// As a probe reads it; NaN outside the solid.
  [[nodiscard]] double temperature_at(const Point& point);
  /// Holds until the next call. Its cost follows the probes and boundaries, not the sections.
  [[nodiscard]] const Readings& readings();
  [[nodiscard]] Summary summary();
  /// With `Extent::disturbed`, only the sections that have ever been awake. The peaks are known only if the case's
  /// `output.arrays` asks for one of them.
  [[nodiscard]] std::unique_ptr<Snapshot> snapshot(Extent extent, std::span<const FieldArray> arrays);
  /// Dynamic sources that the program added are its own to save and to add again.
  [[nodiscard]] SavedState save();

  /// Paints a region now, whatever its `time`.
  void edit(const Region& region);

  void add_source(const std::string& name, std::shared_ptr<DynamicSource> source);
  void remove_source(const std::string& name);

  /// Its shape is where it is now.
  void add_body(const Body& body);
  void remove_body(const std::string& name);
  /// Puts it there now. It keeps its velocity or path from there on.
  void move_body(const std::string& name, const Capsule& shape);
  [[nodiscard]] double body_temperature(const std::string& name);
  void set_body_temperature(const std::string& name, double kelvin);
  /// `changed` is called on every rank at the end of each step that changed the body's temperature. Returns the
  /// number that `unsubscribe` takes.
  int subscribe(const std::string& name, std::function<void(double kelvin)> changed);
  void unsubscribe(int subscription);

 private:
  std::unique_ptr<Engine> engine_;
};

/// Checks a case as a Simulation would, and measures it. Collective. Throws InputError.
[[nodiscard]] Survey survey(const Case& description, MPI_Comm comm);

struct ValueCount {
  std::int64_t value = 0;
  std::int64_t pixels = 0;
};

/// How many pixels of an image have each value. Collective. Throws InputError if the image is damaged.
[[nodiscard]] std::vector<ValueCount> histogram(const ImageSource& image, MPI_Comm comm);

}  // namespace voxheat
