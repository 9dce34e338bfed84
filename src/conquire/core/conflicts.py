"""Minimal sets that explain something."""

from collections.abc import Callable, Sequence
from typing import TypeVar

Item = TypeVar("Item")


def minimal_subset(items: Sequence[Item], suffices: Callable[[list[Item]], bool]) -> list[Item]:
    """A subset that suffices and from which nothing can be dropped, by QuickXplain (Junker 2004).

    The items together must suffice; earlier ones are preferred. If `suffices` raises TimeoutError,
    the result is the smallest subset that was seen to suffice.
    """
    smallest = list(range(len(items)))

    def holds(indices: list[int]) -> bool:
        nonlocal smallest
        if not suffices([items[index] for index in indices]):
            return False
        smallest = min(smallest, indices, key=len)
        return True

    def needed(kept: list[int], grown: bool, candidates: list[int]) -> list[int]:
        if grown and holds(kept):
            return []
        if len(candidates) <= 1:
            return candidates
        first, second = candidates[: len(candidates) // 2], candidates[len(candidates) // 2 :]
        of_second = needed(kept + first, True, second)
        return needed(kept + of_second, bool(of_second), first) + of_second

    try:
        found = needed([], True, smallest)
    except TimeoutError:
        found = sorted(smallest)
    return [items[index] for index in found]
