"""The region connection calculi RCC8 and RCC5."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cache

import numpy as np

from conquire.compiled import Array
from conquire.qualitative.calculus import Calculus, Label

RCC8 = ("DC", "EC", "PO", "TPP", "NTPP", "TPPi", "NTPPi", "EQ")
RCC8_SPELLINGS = {
    "DC": "DC disconnected DisconnectedXY",
    "EC": "EC externally-connected ExternallyConnectedXY",
    "PO": "PO partially-overlapping PartiallyOverlappingXY",
    "TPP": "TPP tangential-proper-part TangentialProperPartXY",
    "NTPP": "NTPP non-tangential-proper-part NonTangentialProperPartXY",
    "TPPi": "TPPI tangential-proper-part-inverse TangentialProperPartInverseXY",
    "NTPPi": "NTPPI non-tangential-proper-part-inverse NonTangentialProperPartInverseXY",
    "EQ": "EQ = equal equals REqualXY",
}
RCC8_PHRASES = {
    "stay clear of {y}, not even touching it": "DC",
    "touch or overlap {y}": "EC PO TPP NTPP TPPi NTPPi EQ",
    "share no area with {y}": "DC EC",
    "share some area with {y}": "PO TPP NTPP TPPi NTPPi EQ",
    "lie within {y}": "TPP NTPP EQ",
    "cover all of {y}": "TPPi NTPPi EQ",
    "lie at least partly outside {y}": "DC EC PO TPPi NTPPi",
    "leave at least part of {y} uncovered": "DC EC PO TPP NTPP",
    "be a smaller part of {y}": "TPP NTPP",
    "have {y} as a smaller part": "TPPi NTPPi",
    "touch {y} from outside": "EC",
    "partly overlap {y}": "PO",
    "be a smaller part of {y} that touches its edge": "TPP",
    "lie inside {y}, clear of its edge": "NTPP",
    "have {y} as a smaller part that touches the edge": "TPPi",
    "have {y} inside, clear of the edge": "NTPPi",
    "be the same region as {y}": "EQ",
}
RCC8_SKETCHES = dict(zip(RCC8, [(0, 1), (0, 2), (0, 3), (2, 4), (3, 4), (2, 7), (0, 7), (2, 5)]))
RCC5 = ("DR", "PO", "PP", "PPi", "EQ")
RCC5_SPELLINGS = {"DR": "DC discrete", "PO": "PO", "PP": "PP proper-part", "PPi": "PPC", "EQ": "= equal equals"}
RCC5_SKETCHES = dict(zip(RCC5, [(0, 1), (0, 3), (3, 4), (0, 7), (2, 5)]))
AS_RCC5 = np.array([0, 0, 1, 2, 2, 3, 3, 4])


@cache
def rcc8() -> Calculus:
    calculus = Calculus.observed("rcc8", RCC8, _relations_of_regions())
    return replace(
        calculus,
        closure_decides=True,
        tractable=_h8,
        spellings=RCC8_SPELLINGS,
        phrases=_phrases(calculus, RCC8_PHRASES),
        sketches=RCC8_SKETCHES,
        sketches_are_round=True,
        given_weights=(4, 3, 5, 2, 2, 2, 2, 1),
    )


@cache
def rcc5() -> Calculus:
    calculus = Calculus.observed("rcc5", RCC5, AS_RCC5[_relations_of_regions()])
    coarse = dict(zip(RCC8, (RCC5[r] for r in AS_RCC5)))
    shared = {}
    for phrase, text in RCC8_PHRASES.items():
        names = {coarse[name] for name in text.split()}
        if set(text.split()) == {name for name in RCC8 if coarse[name] in names}:
            shared[phrase] = " ".join(names)
    return replace(
        calculus,
        closure_decides=True,
        tractable=_h5,
        spellings=RCC5_SPELLINGS,
        sketches=RCC5_SKETCHES,
        sketches_are_round=True,
        phrases=_phrases(calculus, shared),
    )


def _phrases(calculus: Calculus, phrases: Mapping[str, str]) -> dict[Label, str]:
    return {calculus.label(names.split()): phrase for phrase, names in phrases.items()}


def _relations_of_regions() -> Array:
    """Relations among all unions of cells in a row of six, which realise every triangle of RCC8."""
    y = np.arange(1, 64)
    x = y[:, None]
    around_x, around_y = ((cells | cells << 1 | cells >> 1) & 63 for cells in (x, y))
    cases = {
        "EQ": x == y,
        "DC": around_x & y == 0,
        "EC": x & y == 0,
        "NTPP": around_x & ~y == 0,
        "TPP": x & ~y == 0,
        "NTPPi": around_y & ~x == 0,
        "TPPi": y & ~x == 0,
    }
    return np.select(list(cases.values()), [RCC8.index(name) for name in cases], RCC8.index("PO"))


def _h8() -> Array:
    """The class Ĥ8, by the characterisation of Renz and Nebel (1999)."""
    labels = np.arange(256)
    _, _, po, tpp, ntpp, tppi, ntppi, eq = rcc8().unpack(labels).T
    part_or_whole = (tpp | ntpp) & (tppi | ntppi) & ~po
    skips_tangential = eq & (ntpp & ~tpp | ntppi & ~tppi)
    return labels[~part_or_whole & ~skips_tangential]


def _h5() -> Array:
    labels = np.arange(32)
    _, po, pp, ppi, _ = rcc5().unpack(labels).T
    return labels[~(pp & ppi & ~po)]
