"""Qualitative networks by enumeration, and by the plainest closure and search."""

from functools import cache
from itertools import combinations, product

ALLEN = "p pi m mi o oi s si d di f fi eq".split()


def allen_relation(x, y):
    (a, b), (c, d) = x, y
    tests = [b < c, d < a, b == c, d == a, a < c < b < d, c < a < d < b, a == c and b < d, a == c and d < b]
    tests += [c < a and b < d, a < c and d < b, c < a and b == d, a < c and b == d, (a, b) == (c, d)]
    return ALLEN[tests.index(True)]


@cache
def allen_scenarios(count):
    """Every arrangement of intervals, as the relations of its pairs."""
    layouts = {()}
    for _ in range(count):
        grown = set()
        for layout in layouts:
            spaced = [(3 * a + 2, 3 * b + 2) for a, b in layout]
            for interval in combinations(range(max((b for _, b in spaced), default=0) + 3), 2):
                rank = {p: k for k, p in enumerate(sorted({p for span in (*spaced, interval) for p in span}))}
                grown.add(tuple((rank[a], rank[b]) for a, b in (*spaced, interval)))
        layouts = grown
    return {tuple(allen_relation(x, y) for x, y in combinations(layout, 2)) for layout in layouts}


@cache
def table_scenarios(calculus, count):
    """Every choice of relations whose triangles are all in the composition table."""
    pairs = list(combinations(range(count), 2))
    triangles = [[pairs.index(p) for p in ((i, j), (j, k), (i, k))] for i, j, k in combinations(range(count), 3)]
    table = calculus.table.tolist()
    return {
        tuple(calculus.relations[r] for r in choice)
        for choice in product(range(calculus.size), repeat=len(pairs))
        if all(table[choice[a]][choice[b]][choice[c]] for a, b, c in triangles)
    }


def solutions(model):
    count = len(model.entities)
    found = allen_scenarios(count) if model.calculus.name == "allen" else table_scenarios(model.calculus, count)
    labels = labels_of(model)
    for position, (i, j) in enumerate(combinations(range(count), 2)):
        found = {scenario for scenario in found if scenario[position] in labels[i][j]}
    return found


@cache
def tables(calculus):
    """Converse and composition of sets of names. Other tests check the calculi's own tables."""
    names = calculus.relations
    basic = {
        (names[r], names[s]): {t for t, possible in zip(names, calculus.table[r, s].tolist()) if possible}
        for r, s in product(range(len(names)), repeat=2)
    }

    @cache
    def converse(label):
        return frozenset(names[calculus.converses[names.index(r)]] for r in label)

    @cache
    def compose(first, second):
        return frozenset().union(*(basic[pair] for pair in product(first, second)))

    return converse, compose


def labels_of(model, entities=None):
    entities, names = list(entities or model.entities), model.calculus.relations
    identity, (converse, _) = frozenset([names[model.calculus.identity]]), tables(model.calculus)
    labels = [[identity if x == y else frozenset(names) for y in entities] for x in entities]
    for x, y, relations in model.constraints:
        i, j = entities.index(x), entities.index(y)
        labels[i][j], labels[j][i] = frozenset(relations), converse(frozenset(relations))
    return labels


def closed(calculus, labels, changed=None):
    """A path-consistent copy, or None."""
    labels, (converse, compose) = [row.copy() for row in labels], tables(calculus)
    queue = set(changed or combinations(range(len(labels)), 2))
    while queue:
        pair = queue.pop()
        for (i, j), k in product((pair, pair[::-1]), range(len(labels))):
            if (narrowed := labels[i][k] & compose(labels[i][j], labels[j][k])) != labels[i][k]:
                labels[i][k], labels[k][i] = narrowed, converse(narrowed)
                queue.add((i, k))
            if not narrowed:
                return None
    return labels


def closure(model):
    """The path-consistent labels as bit sets, or None."""
    labels, names = closed(model.calculus, labels_of(model)), model.calculus.relations
    return labels and [[sum(1 << names.index(r) for r in label) for label in row] for row in labels]


def has_solution_with(calculus, labels, i, j, label):
    for r in sorted(label):
        chosen = [row.copy() for row in labels]
        chosen[i][j], chosen[j][i] = frozenset([r]), tables(calculus)[0](frozenset([r]))
        if chosen := closed(calculus, chosen, [(i, j)]):
            left = [(len(own), a, b) for a, row in enumerate(chosen) for b, own in enumerate(row) if len(own) > 1]
            if not left or has_solution_with(calculus, chosen, *min(left)[1:], chosen[min(left)[1]][min(left)[2]]):
                return True
    return False


def same_solutions(first, second):
    calculus, pairs = first.calculus, list(combinations(range(len(first.entities)), 2))
    given = labels_of(first), labels_of(second, first.entities)
    for ours, theirs in (given, given[::-1]):
        ours = closed(calculus, ours)
        if ours and any(has_solution_with(calculus, ours, i, j, ours[i][j] - theirs[i][j]) for i, j in pairs):
            return False
    return True
