"""Prints heat-sink.stl: a round core with tapered fins, extruded along z, in millimeters."""
import math

FINS = 18
CORE_RADIUS = 12.0
TIP_RADIUS = 40.0
ROOT_THICKNESS = 2.6
TIP_THICKNESS = 1.4
HEIGHT = 30.0

Point = tuple[float, float, float]


def outline() -> list[tuple[float, float]]:
    """The corners of the cross-section, counterclockwise."""
    fin = [(CORE_RADIUS, -ROOT_THICKNESS / 2), (TIP_RADIUS, -TIP_THICKNESS / 2),
           (TIP_RADIUS, TIP_THICKNESS / 2), (CORE_RADIUS, ROOT_THICKNESS / 2)]
    turns = [(math.cos(math.tau * n / FINS), math.sin(math.tau * n / FINS)) for n in range(FINS)]
    return [(x * cos - y * sin, x * sin + y * cos) for cos, sin in turns for x, y in fin]


def print_facet(*corners: Point) -> None:
    print("facet normal 0 0 0\nouter loop")
    for corner in corners:
        print("vertex", *(f"{round(value, 3) + 0.0:g}" for value in corner))
    print("endloop\nendfacet")


def main() -> None:
    corners = outline()
    print("solid heat-sink")
    # The axis sees every edge of the outline, so a fan from it covers each end.
    for a, b in zip(corners, corners[1:] + corners[:1]):
        print_facet((0, 0, 0), (*b, 0), (*a, 0))
        print_facet((0, 0, HEIGHT), (*a, HEIGHT), (*b, HEIGHT))
        print_facet((*a, 0), (*b, 0), (*b, HEIGHT))
        print_facet((*a, 0), (*b, HEIGHT), (*a, HEIGHT))
    print("endsolid heat-sink")


if __name__ == "__main__":
    main()
