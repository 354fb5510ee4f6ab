#include <gmock/gmock.h>

#include "support/allocations.hpp"
#include "support/runs.hpp"
#include "support/worlds.hpp"

namespace voxheat {
namespace {

/// Runs a case beside its all-awake twin, and returns the largest difference seen, in thresholds.
double error_of_sleep(Case description) {
  const double threshold = *description.sleep_threshold;
  description.solver.tolerance = 1e-10;
  Simulation drowsy(description, MPI_COMM_WORLD);
  description.sleep_threshold = 0;
  Simulation awake(description, MPI_COMM_WORLD);
  double largest = 0;
  while (!drowsy.finished()) {
    drowsy.step();
    awake.step();
    if (drowsy.steps() % 5 == 0)
      largest = std::max(largest, largest_difference(temperatures_of(drowsy), temperatures_of(awake)));
    if (drowsy.steps() % 5 == 1) {
      EXPECT_LT(relative_imbalance(drowsy.readings().energy), 1e-6);
    }
  }
  const Summary summary = drowsy.summary();
  const Summary twin = awake.summary();
  EXPECT_LT(relative_imbalance(summary.readings.energy), 1e-6);
  EXPECT_LT(summary.sections.awake_mean, twin.sections.awake_mean);
  EXPECT_EQ(summary.material_voxels, twin.material_voxels);
  for (std::size_t boundary = 0; boundary < description.boundaries.size(); ++boundary) {
    EXPECT_EQ(summary.readings.boundaries[boundary].area, twin.readings.boundaries[boundary].area);
  }
  return largest / threshold;
}

TEST(Sleep, RandomWorldsStayWithinTwoThresholdsOfAllAwake) {
  int seed = 0;
  for (const double step : {0.05, 0.5, 5.0, 100.0}) {
    for (const Storage storage : {Storage::exact, Storage::compact}) {
      Case description = random_world(++seed, {step < 10 ? 80 : 200, step < 10 ? 36 : 18, 20}, step, 35);
      description.world->storage = storage;
      description.sleep_threshold = step < 1 ? 0.1 : 1;
      EXPECT_LT(error_of_sleep(description), 2) << "seed " << seed;
    }
  }
}

TEST(Sleep, ASteadyGradientSleepsAndStillPassesItsHeat) {
  Case description = block_world({96, 8, 8});
  description.boundaries = {{"hot", Series(396)}, {"cold", Series(300)}};
  description.world->sides = {"hot", "cold", "void", "void", "void", "void"};
  for (int x = 0; x < 96; ++x) description.regions.push_back(warmed(Box{{1.0 * x, 0, 0}, {x + 1.0, 8, 8}}, 395.5 - x));
  description.time = {1, 100};
  const Summary summary = run(description);
  EXPECT_EQ(summary.sections.awake, 0);
  EXPECT_LT(summary.sections.awake_mean, 0.1);
  EXPECT_NEAR(summary.readings.boundaries[0].heat_flow, 64e4, 1e-3);

  description.regions.push_back({.form = Sphere{{30, 4, 4}, 3}, .fill = "void", .time = 10});
  EXPECT_LT(error_of_sleep(description), 2);
}

TEST(Sleep, MeltingAndRadiationStayWithinTwoThresholds) {
  Case description = block_world({112, 20, 10}, 3e3);
  description.materials[0].melting = Melting{3e6, 320, 330};
  description.materials[0].conductivity = Table({{300, 3e3}, {400, 9e3}});
  description.boundaries = {{.name = "sky", .temperature = Series(300), .emissivity = 1}};
  description.world->sides[5] = "sky";
  description.sources = {{"beam", Beam{{{0, 40, {5, 10, 10}, {45, 10, 10}, 5e7}}, {1, 1, 1}, 1}}};
  description.time = {2, 60};
  EXPECT_LT(error_of_sleep(description), 2);
}

TEST(Sleep, AResilientWorldGoesBackToSleepAndStaysSo) {
  for (const double step : {0.05, 1000.0}) {
    Case description = block_world({48, 32, 32});
    description.materials[0].resilience = 0.2;
    description.sources = {
        {"furnace", Block{.at = {15.5, 15.5, 15.5}, .temperature = 1200, .reset = true}, 0, 10 * step}};
    description.time = {step, 3000 * step};
    description.solver.tolerance = 1e-12;
    Simulation simulation(description, MPI_COMM_WORLD);
    std::int64_t last_awake = 0;
    while (!simulation.finished()) last_awake = simulation.step().awake > 0 ? simulation.steps() : last_awake;
    EXPECT_THAT(last_awake, testing::AllOf(testing::Gt(10), testing::Lt(400))) << step;
    EXPECT_LT(relative_imbalance(simulation.readings().energy), 1e-7);
  }
}

TEST(Sleep, ACompactWorldRestsBetweenTwoCodes) {
  Case description = block_world({64, 64, 48});
  description.world->storage = Storage::compact;
  description.world->temperature = 293.15;
  description.materials[0].resilience = 0.5;
  description.boundaries = {{"air", Series(293.15), 10}};
  description.world->sides.fill("air");
  EXPECT_EQ(run(description).sections.stored, 0);

  description.regions = {warmed(Sphere{{24, 24, 24}, 3}, 320)};
  description.time.end = 12;
  EXPECT_LT(error_of_sleep(description), 2);
  EXPECT_EQ(run(description).sections.awake, 0);
}

TEST(Sleep, TheHeatFlowIntoASleeperEndsWhenItsDebtLevelsOff) {
  Case description = block_world({4, 4, 1});
  description.boundaries = {{"air", Series(300.001), 1e4}};
  description.world->sides[5] = "air";
  description.time = {1, 100};
  const Summary summary = run(description);
  EXPECT_EQ(summary.sections.awake, 0);
  EXPECT_NEAR(summary.readings.boundaries[0].heat_flow, 0, 1e-3);
  EXPECT_NEAR(summary.readings.energy.boundaries, 16 * 3e4 * 0.001, 1e-3);
}

TEST(Sleep, ABoundaryThatStartsToChangeWakesItsSections) {
  Case description = block_world({64, 32, 32});
  description.boundaries = {{"wall", Series({{1, 300}, {2, 320}})}};
  description.world->sides[0] = "wall";
  Simulation simulation(description, MPI_COMM_WORLD);
  while (simulation.steps() < 20) EXPECT_EQ(simulation.step().awake, 0);
  EXPECT_EQ(simulation.readings().boundaries[0].area, 1024);
  EXPECT_EQ(simulation.summary().sections.stored, 0);
  EXPECT_EQ(simulation.step().awake, 4);
  EXPECT_EQ(simulation.readings().boundaries[0].area, 1024);
}

TEST(Sleep, AStepThatChangesNoRowAllocatesNothing) {
  for (const double off : {1e9, 0.0}) {
    Case description = block_world({64, 48, 48});
    description.materials[0].resilience = 0.5;
    description.boundaries = {{"sky", Series(300), 10}};
    description.world->sides.fill("sky");
    description.sources = {{"furnace", Block{.at = {15.5, 15.5, 0.5}, .temperature = 900, .power = 1e6}, 0, off},
                           {"coil", Heater{Sphere{{48, 32, 32}, 3}, 1e7}, 0, off}};
    description.probes = {{"near", {16, 16, 1}}, {"far", {60, 4, 40}}};
    description.time.end = 100;
    Simulation simulation(description, MPI_COMM_WORLD);
    while (simulation.steps() < 20) simulation.step();
    std::ignore = simulation.readings();
    const std::int64_t allocations = allocations_in([&] {
      for (int step = 0; step < 5; ++step) {
        simulation.step();
        std::ignore = simulation.readings();
      }
    });
    EXPECT_EQ(allocations, 0);
    EXPECT_EQ(simulation.last_step().iterations > 0, off > 0);
  }
}

TEST(Sleep, TheLargestWorldCostsWhatASmallOneDoes) {
  const auto furnace_in = [](int side) {
    Case description = block_world({side, side, side});
    description.world->origin.fill(-side / 2.0);
    description.sources = {{"furnace", Block{.at = {0.5, 0.5, 0.5}, .temperature = 1200, .reset = true}}};
    description.probes = {{"near", {-1.5, 0.5, 0.5}}};
    description.time.end = 1;
    return run(description);
  };
  const Summary small = furnace_in(96);
  const Summary large = furnace_in(1 << 24);
  EXPECT_EQ(large.sections.stored, small.sections.stored);
  EXPECT_NEAR(large.readings.probes[0], small.readings.probes[0], 1e-6);
  EXPECT_TRUE(small.covers_all);
  EXPECT_FALSE(large.covers_all);
  EXPECT_EQ(large.material_voxels[0], 4096 * large.sections.awake_peak);
}

TEST(Sleep, OutgrowingMemoryIsAnErrorThatLeavesTheResultsReadable) {
  Case description = block_world({1000, 1000, 1000});
  description.sources = {{"coil", Heater{Sphere{{500, 500, 500}, 2}, 1e10}}};
  description.time = {5, 1e4};
  description.memory_limit = 12e6;
  Simulation simulation(description, MPI_COMM_WORLD);
  EXPECT_THAT(error_of<RunError>([&] { finish(simulation); }), testing::HasSubstr("do not fit in memory"));
  EXPECT_GT(simulation.steps(), 0);
  EXPECT_LT(relative_imbalance(simulation.summary().readings.energy), 1e-6);

  description.sleep_threshold = 0;
  EXPECT_THAT(error_of<InputError>([&] { run(description); }), testing::HasSubstr("awake at the start do not fit"));
}

}  // namespace
}  // namespace voxheat
