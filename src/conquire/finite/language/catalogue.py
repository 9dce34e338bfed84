"""The functions that relations may call, and that `fit` looks for in examples.

Each takes the scope as a list `x`, of terms or of NumPy arrays, and is defined once for checking,
solving and exporting. Its docstring finishes a sentence about the values. To add one, define it here.
"""

from collections.abc import Callable
from itertools import combinations, pairwise
from operator import itemgetter
from typing import Any, Literal, NamedTuple

from conquire.finite.language import terms
from conquire.finite.language.terms import all_of, any_of, choice, element, greatest, least, total

Values = list[Any]
Function = Callable[..., Any]
Parameter = Literal["", "base", "value", "two values"]


class Entry(NamedTuple):
    function: Function
    is_measure: bool
    """It gives a number, whose value or bounds are read from the examples."""
    parameter: Parameter
    halves: bool
    """It is about two lists of one length, which `x` holds end to end."""
    quadratic: bool
    on_views: bool
    """Also tried on differences and the other views of the values."""


CATALOGUE: dict[str, Entry] = {}
FUNCTIONS: dict[str, Function] = {
    "abs": lambda *value: abs(terms.term(*value)),
    "min": lambda *values: least(values[0] if len(values) == 1 else values),
    "max": lambda *values: greatest(values[0] if len(values) == 1 else values),
    "sum": total,
    "all_but_last": itemgetter(slice(-1)),
}
VIEWS: dict[str, Function] = {}


def constraint(
    parameter: Parameter = "",
    *,
    halves: bool = False,
    quadratic: bool = False,
    on_views: bool = False,
    is_measure: bool = False,
) -> Callable[[Function], Function]:
    def register(function: Function) -> Function:
        def on_halves(x: Values, *rest: Any) -> Any:
            return function(x[: len(x) // 2], x[len(x) // 2 :], *rest)

        on_halves.__doc__ = function.__doc__
        FUNCTIONS[function.__name__] = on_halves if halves else function
        CATALOGUE[function.__name__] = Entry(
            FUNCTIONS[function.__name__], is_measure, parameter, halves, quadratic, on_views
        )
        return function

    return register


def measure(parameter: Parameter = "", **traits: bool) -> Callable[[Function], Function]:
    return constraint(parameter, is_measure=True, **traits)


def view(function: Function) -> Function:
    FUNCTIONS[function.__name__] = VIEWS[function.__name__] = function
    return function


def is_quadratic(name: str) -> bool:
    return CATALOGUE[name].quadratic if name in CATALOGUE else name == "all_distances"


# Views


@view
def plus_position(x: Values) -> Values:
    """values plus their positions"""
    return [value + k for k, value in enumerate(x)]


@view
def minus_position(x: Values) -> Values:
    """values minus their positions"""
    return [value - k for k, value in enumerate(x)]


@view
def differences(x: Values, lag: int = 1) -> Values:
    """differences between neighbours"""
    return [b - a for a, b in zip(x, x[lag:])]


@view
def distances(x: Values) -> Values:
    """distances between neighbours"""
    return [abs(b - a) for a, b in pairwise(x)]


@view
def all_distances(x: Values) -> Values:
    """distances between any two values"""
    return [abs(b - a) for a, b in combinations(x, 2)]


@view
def neighbour_sums(x: Values) -> Values:
    """sums of neighbours"""
    return [a + b for a, b in pairwise(x)]


@view
def magnitudes(x: Values) -> Values:
    """values without their signs"""
    return [abs(value) for value in x]


# Equality


@constraint(on_views=True)
def all_different(x: Values) -> Any:
    """are all different"""
    return terms.all_different(x)


@constraint(quadratic=True)
def all_different_except_0(x: Values) -> Any:
    """are all different, except for zeros"""
    return all_of((a != b) | (a == 0) for a, b in combinations(x, 2))


@constraint(on_views=True)
def all_equal(x: Values) -> Any:
    """are all equal"""
    return all_of(a == b for a, b in pairwise(x))


@constraint()
def not_all_equal(x: Values) -> Any:
    """are not all equal"""
    return any_of(a != b for a, b in pairwise(x))


@constraint()
def neighbours_differ(x: Values) -> Any:
    """never repeat from one to the next"""
    return all_of(a != b for a, b in pairwise(x))


@constraint()
def palindrome(x: Values) -> Any:
    """read the same both ways"""
    return all_of(a == b for a, b in zip(x[: len(x) // 2], x[::-1]))


@constraint(quadratic=True)
def distinct_at_each_lag(x: Values) -> Any:
    """have all different differences at each lag"""
    return all_of(terms.all_different(differences(x, lag)) for lag in range(1, max(2, len(x) - 1)))


# Order


@constraint()
def strictly_increasing(x: Values) -> Any:
    """rise strictly"""
    return all_of(a < b for a, b in pairwise(x))


@constraint()
def strictly_decreasing(x: Values) -> Any:
    """fall strictly"""
    return strictly_increasing(x[::-1])


@constraint()
def increasing(x: Values) -> Any:
    """never fall"""
    return all_of(a <= b for a, b in pairwise(x))


@constraint()
def decreasing(x: Values) -> Any:
    """never rise"""
    return increasing(x[::-1])


@constraint()
def zigzag(x: Values) -> Any:
    """rise and fall by turns"""
    return all_of(((a < b) & (b > c)) | ((a > b) & (b < c)) for a, b, c in zip(x, x[1:], x[2:]))


@constraint(quadratic=True)
def unimodal(x: Values) -> Any:
    """never rise again after a fall"""
    return all_of((a <= b) | (c >= d) for (a, b), (c, d) in combinations(pairwise(x), 2))


@constraint("base", quadratic=True)
def value_precedence(x: Values, base: int) -> Any:
    """first appear in order, from {0} on"""
    return all_of(value <= (greatest(x[:k]) + 1 if k else base) for k, value in enumerate(x))


@constraint(quadratic=True)
def consecutive_values(x: Values) -> Any:
    """leave no gap between the smallest and the largest"""
    return spread(x) + 1 == distinct_values(x)


@constraint()
def contiguous(x: Values) -> Any:
    """that are not zero stand together"""
    return total([x[0] != 0, *((a == 0) & (b != 0) for a, b in pairwise(x))]) <= 1


# Values as positions


@constraint("base", quadratic=True)
def circuit(x: Values, base: int) -> Any:
    """are the successors, counted from {0}, of one round trip"""
    visited = [x[0]]
    for _ in x[1:]:
        visited.append(element(x, visited[-1] - base))
    return all_of([_are_positions(x, base), terms.all_different(x), *(stop != base for stop in visited[:-1])])


@constraint("base", quadratic=True)
def pairing(x: Values, base: int) -> Any:
    """pair up the positions, counted from {0}"""
    return all_of([involution(x, base), derangement(x, base)])


@constraint(quadratic=True)
def signed_pairing(x: Values) -> Any:
    """pair up the positions, counted from 1, with opposite signs"""
    mutual = (
        (x[i] == s * (j + 1)) == (x[j] == -s * (i + 1)) for i, j in combinations(range(len(x)), 2) for s in (1, -1)
    )
    return all_of([_are_positions(magnitudes(x), 1), derangement(magnitudes(x), 1), *mutual])


@constraint("base", quadratic=True)
def involution(x: Values, base: int) -> Any:
    """are a permutation, counted from {0}, that is its own inverse"""
    mutual = ((x[i] == j + base) == (x[j] == i + base) for i, j in combinations(range(len(x)), 2))
    return all_of([_are_positions(x, base), *mutual])


@constraint("base")
def derangement(x: Values, base: int) -> Any:
    """never equal their own position, counted from {0}"""
    return all_of(value != k + base for k, value in enumerate(x))


@constraint(quadratic=True)
def self_counting(x: Values) -> Any:
    """each count how often their own position occurs"""
    return all_of(value == count(x, k) for k, value in enumerate(x))


# Measures


@measure(on_views=True)
def total_of(x: Values) -> Any:
    """have a sum of"""
    return total(x)


@measure(on_views=True)
def smallest(x: Values) -> Any:
    """have a minimum of"""
    return least(x)


@measure(on_views=True)
def largest(x: Values) -> Any:
    """have a maximum of"""
    return greatest(x)


@measure()
def first(x: Values) -> Any:
    """begin with"""
    return x[0]


@measure()
def last(x: Values) -> Any:
    """end with"""
    return x[-1]


@measure()
def spread(x: Values) -> Any:
    """span a range of"""
    return greatest(x) - least(x)


@measure("value")
def count(x: Values, value: int) -> Any:
    """include {0} {amount} time(s)"""
    return total(item == value for item in x)


@measure()
def non_zeros(x: Values) -> Any:
    """include {amount} non-zero(s)"""
    return total(item != 0 for item in x)


@measure(quadratic=True)
def distinct_values(x: Values) -> Any:
    """include {amount} distinct one(s)"""
    return total(all_of([item == item, *(item != other for other in x[:k])]) for k, item in enumerate(x))


@measure(quadratic=True)
def highest_frequency(x: Values) -> Any:
    """have a commonest value with a count of"""
    return greatest(count(x[k:], item) for k, item in enumerate(x))


@measure()
def changes(x: Values) -> Any:
    """change {amount} time(s)"""
    return total(a != b for a, b in pairwise(x))


@measure()
def ascents(x: Values) -> Any:
    """rise {amount} time(s)"""
    return total(a < b for a, b in pairwise(x))


@measure()
def peaks(x: Values) -> Any:
    """have {amount} peak(s)"""
    return total((a < b) & (b > c) for a, b, c in zip(x, x[1:], x[2:]))


@measure(quadratic=True)
def inversions(x: Values) -> Any:
    """have {amount} inversion(s)"""
    return total(a > b for a, b in combinations(x, 2))


@measure()
def sum_of_squares(x: Values) -> Any:
    """have a sum of squares of"""
    return total(item * item for item in x)


@measure()
def weighted_sum(x: Values) -> Any:
    """have a sum, weighted by position from 0, of"""
    return total(item * k for k, item in enumerate(x))


@measure("base")
def fixed_points(x: Values, base: int) -> Any:
    """have a count of values at their own position, from {0}, of"""
    return total(item == k + base for k, item in enumerate(x))


@measure(quadratic=True)
def longest_run(x: Values) -> Any:
    """have a longest run of equal values of"""
    return 1 + greatest(_runs([a == b for a, b in pairwise(x)]))


@measure("value", quadratic=True)
def longest_stretch(x: Values, value: int) -> Any:
    """have a longest stretch of {0} of"""
    return greatest(_runs([item == value for item in x]))


@measure("value", quadratic=True)
def shortest_stretch(x: Values, value: int) -> Any:
    """have a shortest stretch of {0}, away from the ends, of"""
    runs = _runs([item == value for item in x])
    return least(choice((x[k + 1] != value) & (run > 0) & (run <= k), run, len(x)) for k, run in enumerate(runs[:-1]))


@measure("two values")
def successions(x: Values, before: int, after: int) -> Any:
    """have {0} followed by {1} {amount} time(s)"""
    return total((a == before) & (b == after) for a, b in pairwise(x))


# Two lists


@constraint(halves=True)
def same_lists(x: Values, y: Values) -> Any:
    """are equal place by place"""
    return all_of(a == b for a, b in zip(x, y))


@constraint(halves=True)
def opposite_lists(x: Values, y: Values) -> Any:
    """are opposite place by place"""
    return all_of(a + b == 0 for a, b in zip(x, y))


@constraint(halves=True)
def dominated(x: Values, y: Values) -> Any:
    """never fall from the first to the second, place by place"""
    return all_of(a <= b for a, b in zip(x, y))


@constraint(halves=True, quadratic=True)
def lex_less(x: Values, y: Values) -> Any:
    """are in strict lexicographic order"""
    return any_of(all_of([x[k] < y[k], *(a == b for a, b in zip(x[:k], y))]) for k in range(len(x)))


@constraint(halves=True, quadratic=True)
def lex_less_equal(x: Values, y: Values) -> Any:
    """are in lexicographic order"""
    return ~lex_less(y, x)


@constraint(halves=True, quadratic=True)
def lex_greater_equal(x: Values, y: Values) -> Any:
    """are in reverse lexicographic order"""
    return ~lex_less(x, y)


@constraint("base", halves=True, quadratic=True)
def inverse(x: Values, y: Values, base: int) -> Any:
    """are inverse permutations, counted from {0}"""
    mutual = ((a == j + base) == (b == i + base) for i, a in enumerate(x) for j, b in enumerate(y))
    return all_of([_are_positions(x + y, base, len(x)), *mutual])


@constraint(halves=True, quadratic=True)
def same_values(x: Values, y: Values) -> Any:
    """hold the same values in some order"""
    return all_of(count(x, item) == count(y, item) for item in x)


@constraint(halves=True, quadratic=True)
def disjoint_values(x: Values, y: Values) -> Any:
    """have no value in common"""
    return all_of(a != b for a in x for b in y)


@constraint(halves=True, quadratic=True)
def no_overlap(starts: Values, lengths: Values) -> Any:
    """are the starts and lengths of tasks that do not overlap"""
    return no_overlap_by_ends(starts, [start + length for start, length in zip(starts, lengths)])


@constraint(halves=True, quadratic=True)
def no_overlap_by_ends(starts: Values, ends: Values) -> Any:
    """are the starts and ends of tasks that do not overlap"""
    apart = ((b <= c) | (d <= a) for (a, b), (c, d) in combinations(zip(starts, ends), 2))
    return all_of([dominated(starts, ends), *apart])


@measure(halves=True)
def scalar_product(x: Values, y: Values) -> Any:
    """have a scalar product of"""
    return total(a * b for a, b in zip(x, y))


@measure(halves=True)
def hamming_distance(x: Values, y: Values) -> Any:
    """differ in {amount} place(s)"""
    return total(a != b for a, b in zip(x, y))


def _are_positions(x: Values, base: int, length: int = 0) -> Any:
    return all_of(bound for item in x for bound in (item >= base, item < base + (length or len(x))))


def _runs(flags: Values) -> Values:
    """How many flags in a row are set, up to each place."""
    runs = [total([flags[0]]) + 0]
    for flag in flags[1:]:
        runs.append((runs[-1] + 1) * flag)
    return runs
