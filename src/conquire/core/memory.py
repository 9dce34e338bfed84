"""Keeping the garbage collector out of the way of long interviews."""

import gc
from collections.abc import Callable, Iterator
from contextlib import contextmanager

YOUNG_OBJECTS = 20_000
"""How many new objects start a collection. Nearly all that an interview makes are kept, so Python's 700 is too few."""


@contextmanager
def fewer_collections() -> Iterator[None]:
    """For work that makes many objects and keeps them."""
    thresholds = gc.get_threshold()
    gc.set_threshold(thresholds[0] and max(thresholds[0], YOUNG_OBJECTS))
    try:
        yield
    finally:
        gc.set_threshold(*thresholds)


@contextmanager
def short_pauses() -> Iterator[Callable[[], None]]:
    """Meanwhile, collections also skip the objects that exist now, and at each call of the function given.

    A full collection walks Numba's objects and every answer, which takes a tenth of a second or more.
    """
    frozen_by_others = gc.get_freeze_count() > 0
    gc.freeze()
    try:
        with fewer_collections():
            yield gc.freeze
    finally:
        if not frozen_by_others:
            gc.unfreeze()
