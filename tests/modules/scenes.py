"""Line drawings of solids made of unit cubes, with the true label of each line."""

from collections import defaultdict
from fractions import Fraction
from itertools import pairwise, product


def block(x, y, z, wide, deep, high):
    return set(product(range(x, x + wide), range(y, y + deep), range(z, z + high)))


def draw(cubes, shear=(Fraction(43, 100), Fraction(31, 100))):
    """{(point, point): label}, where a point is its (x, y). The viewer is in front, a little above and to the right."""
    view = (shear[0], -1, shear[1])

    def project(point):
        return point[0] + shear[0] * point[1], point[2] + shear[1] * point[1]

    edges = list(_edges(cubes, view))
    flat = [(project(start), project(end)) for start, end, _ in edges]
    lines = {}
    for (start, end, label), line in zip(edges, flat, strict=True):
        for low, high in pairwise(sorted({0, 1, *(_crossing(line, other) for other in flat)})):
            if not any(_hides(cube, _along(start, end, Fraction(low + high, 2)), view) for cube in cubes):
                lines[project(_along(start, end, low)), project(_along(start, end, high))] = label
    return _straightened(lines)


def _edges(cubes, view):
    corners = {tuple(map(sum, zip(cube, step, strict=True))) for cube in cubes for step in product((0, 1), repeat=3)}
    for corner, axis in product(sorted(corners), range(3)):
        steps = [step for step in product((0, -1), repeat=3) if not step[axis]]
        filled = [step for step in steps if tuple(map(sum, zip(corner, step, strict=True))) in cubes]
        if len(filled) % 2:
            facing = all((filled[0][each] < 0) == (view[each] > 0) for each in range(3) if each != axis)
            end = tuple(place + (each == axis) for each, place in enumerate(corner))
            yield corner, end, "concave" if len(filled) == 3 else "convex" if facing else "boundary"


def _along(start, end, share):
    return tuple(one + (other - one) * share for one, other in zip(start, end, strict=True))


def _cross(origin, one, other):
    return (one[0] - origin[0]) * (other[1] - origin[1]) - (one[1] - origin[1]) * (other[0] - origin[0])


def _crossing(line, other):
    if any(max(p[n] for p in a) < min(p[n] for p in b) for n in (0, 1) for a, b in [(line, other), (other, line)]):
        return 0
    before, after = (_cross(*other, end) for end in line)
    crosses = before * after < 0 and _cross(*line, other[0]) * _cross(*line, other[1]) <= 0
    return before / (before - after) if crosses else 0


def _hides(cube, point, view):
    spans = [sorted(float(cube[n] + side - point[n]) / float(view[n]) for side in (0, 1)) for n in range(3)]
    return max(0, *(low for low, _ in spans)) + 1e-9 < min(high for _, high in spans)


def _straightened(lines):
    ends = defaultdict(dict)
    for (one, other), label in lines.items():
        ends[one][other] = ends[other][one] = label
    for point in list(ends):
        if len(ends[point]) == 2 and not _cross(point, *ends[point]):
            one, other = ends.pop(point)
            ends[one][other], ends[other][one] = ends[one].pop(point), ends[other].pop(point)
    return {(one, other): label for one in ends for other, label in ends[one].items() if one < other}
