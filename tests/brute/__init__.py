"""Plain and slow reference implementations. They import nothing of the package, and read models only as data."""

from brute import finite, networks, plans


def same_solutions(first, second):
    if hasattr(first, "variables"):
        return finite.same_solutions(first, second)
    return (plans if hasattr(first, "plan") else networks).same_solutions(first, second)
