"""Lists under headings, broken into columns of nearly equal height. Heights are in lines."""

from dataclasses import dataclass
from itertools import accumulate

SHORTEST_PART = 3
"""A list is split between two columns only if each gets this many items, so none is stranded."""


@dataclass(frozen=True)
class Headed:
    """The heights of a list's heading, of the heading over its later parts, and of its items."""

    heading: float
    later_heading: float
    items: list[int]


@dataclass(frozen=True)
class Part:
    """The items from `start` to `stop` of the list that has this number."""

    number: int
    start: int
    stop: int


def balanced(lists: list[Headed], count: int) -> list[list[Part]]:
    """Return the lists in at most `count` columns, which are as short as they can be."""
    height = sum(each.heading + sum(each.items) for each in lists) / count
    while len(columns := _filled(lists, height)) > count:
        height += 0.5
    return columns


def _filled(lists: list[Headed], height: float) -> list[list[Part]]:
    """Return the lists in as many columns as they need, if each is filled up to `height`."""
    columns: list[list[Part]] = [[]]
    used = 0.0
    for number, each in enumerate(lists):
        start = 0
        while items := each.items[start:]:
            heading = each.later_heading if start else each.heading
            bottoms = [used + heading + lines for lines in accumulate(items)]
            allowed = [*range(SHORTEST_PART, len(items) - SHORTEST_PART + 1), len(items)]
            fitting = [length for length in allowed if bottoms[length - 1] <= height]
            # An empty column takes the shortest part even if that is too tall, or none ever would.
            if length := max(fitting, default=0 if used else allowed[0]):
                columns[-1].append(Part(number, start, start + length))
                start, used = start + length, bottoms[length - 1]
            if length < len(items):
                columns.append([])
                used = 0
    return columns
