"""Prints packed-bed.csv: steel spheres dropped one by one into a round jar, each into the lowest place found."""
import math
import random

JAR_RADIUS = 0.036  # m
COUNT = 600
TRIES = 1500
STEEL = 3.7e6  # J/(m3 K)
SWELL = 1.06  # Bodies trade heat only where they overlap, so the spheres are written a little larger than they lie.
DENT = 0.001  # The lowest sink this far into the plate, so that they cover some of its voxels.

Sphere = tuple[float, float, float, float]


def drop(radius: float, bed: list[Sphere], chance: random.Random) -> Sphere:
    """Where a sphere that falls straight down from a random place first touches."""
    reach = (JAR_RADIUS - radius) * math.sqrt(chance.random())
    angle = math.tau * chance.random()
    x, y, z = reach * math.cos(angle), reach * math.sin(angle), radius - DENT
    for other_x, other_y, other_z, other_radius in bed:
        rise_squared = (radius + other_radius) ** 2 - (x - other_x) ** 2 - (y - other_y) ** 2
        if rise_squared > 0:
            z = max(z, other_z + math.sqrt(rise_squared))
    return x, y, z, radius


def main() -> None:
    chance = random.Random(1)
    bed: list[Sphere] = []
    print("x,y,z,radius,heat_capacity")
    for _ in range(COUNT):
        radius = chance.uniform(0.003, 0.0042)
        top = bed[-200:]
        bed.append(min((drop(radius, top, chance) for _ in range(TRIES)), key=lambda sphere: sphere[2]))
        x, y, z, _ = bed[-1]
        print(f"{x:.5f},{y:.5f},{z:.5f},{SWELL * radius:.5f},{STEEL * 4 / 3 * math.pi * radius ** 3:.3f}")


if __name__ == "__main__":
    main()
