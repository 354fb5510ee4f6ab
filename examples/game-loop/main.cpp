// Ten seconds of a game at 20 ticks a second: a player walks up to a campfire, and copper is laid beside it.
#include <cstdio>
#include <voxheat/simulation.hpp>

// A dynamic source owns one voxel. This one burns 2 MW until its fuel is gone, and cools as it heats its neighbors.
struct Campfire : voxheat::DynamicSource {
  double kelvin = 900;
  double fuel = 3e7;  // J
  std::optional<voxheat::VoxelState> write(double /*time*/, double dt) override {
    if (fuel <= 0) return std::nullopt;
    fuel -= 2e6 * dt;
    return voxheat::VoxelState{.at = {32.5, 32.5, 16.5}, .temperature = kelvin, .joules = 2e6 * dt};
  }
  void add_temperature(double change) override { kelvin += change; }
  [[nodiscard]] double temperature() const override { return kelvin; }
};

void play(bool speaks) {
  using namespace voxheat;
  Case game{.world = World{.spacing = {1, 1, 1}, .size = {4096, 4096, 256}, .fill = "air", .temperature = 290}};
  game.materials = {{.name = "air", .conductivity = 1e3, .heat_capacity = 3e4},
                    {.name = "stone", .conductivity = 100.0, .heat_capacity = 3e4},
                    {.name = "copper", .conductivity = 1e5, .heat_capacity = 3e4}};
  game.regions = {{.form = Box{{0, 0, 0}, {4096, 4096, 16}}, .fill = "stone"}};
  game.time = {.step = 1.0 / 20, .end = 10};
  game.sleep_threshold = 0.1;

  Simulation world(game, MPI_COMM_WORLD);
  world.add_source("campfire", std::make_shared<Campfire>());
  const Capsule shape{.from = {32.5, 21.6, 16.4}, .to = {32.5, 21.6, 17.5}, .radius = 0.6};
  world.add_body({.name = "you", .shape = shape, .temperature = 290, .velocity = {0, 1, 0}, .world_conductance = 500});

  while (!world.finished()) {
    if (world.steps() == 100) world.edit({.form = Box{{33, 32, 16}, {37, 33, 17}}, .fill = "copper"});
    const long long awake = world.step().awake;
    if (world.steps() % 20 != 0) continue;
    // Every rank makes these calls, although only one prints.
    const double player = world.body_temperature("you");
    const double block = world.temperature_at({35.5, 32.5, 16.5});
    if (speaks) std::printf("%2.0f s: player %.2f K, block %.2f K, %lld awake\n", world.time(), player, block, awake);
  }
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  play(rank == 0);
  MPI_Finalize();
}
