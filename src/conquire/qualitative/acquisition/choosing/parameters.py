"""What the interview for people assumes. None of this can make a model wrong: it only orders and times the screens.

The odds are starting points, in round numbers. Each interview refits them to its own answers, so a plan in another
order or language costs a screen or two. `benchmarks/people.py` shows what they do on generated plans.
"""

from typing import NamedTuple

# What a screen costs, in seconds.
SCREEN, LINE, WORD, CLICK, TYPED_RULE = 3.0, 0.5, 0.25, 2.0, 6.0
CELLS_A_NAME = 2.0
"""How many cells a grid usually has for each name along its sides."""
SECOND_LOOKS = 1.0
"""The seconds that the second looks at the end take, for each kind of task."""
REAL_LINKS_ORDER_MORE = 0.8
"""Real links leave fewer cells than imagined ones: by the share of tasks that get one, up to this."""

# How people answer.
RECALLS = 0.8
"""The share of a task's rules that come to mind unprompted."""
INFERS = 0.7
"""The chance that someone ticks a pair which is only tied through other tasks, by a link that is not stated yet."""
OVERLOOKS = 0.03
"""The chance that a line which needs changing is left as it is."""
STRAYS = 0.002
"""The chance that a line is changed by mistake, and that a rule is typed for the wrong task."""


class Distance(NamedTuple):
    """A band of rows in the file, and how many of a task's predecessors usually stand in it."""

    furthest: float
    """How many rows above the task the band ends. Below it if negative."""
    links: float


DISTANCES = [
    Distance(-11, 0.01),
    Distance(-1, 0.02),
    Distance(1, 0.6),
    Distance(3, 0.15),
    Distance(10, 0.2),
    Distance(30, 0.12),
    Distance(float("inf"), 0.05),
]
IN_ORDER = 2.0
"""The logarithm of the odds that a file is in the order of the work; or that it is not, if it is alphabetical."""
NEIGHBOURS_TIED, STRANGERS_TIED, AGAINST_THE_ORDER = 0.2, 0.03, 0.05
"""In a file that is, the least share of neighbouring rows that are tied, and the same in one that is not; and the share
of those ties that point upwards."""
LOOSE_ENDS, LOOSE_ENDS_WEIGHT = 0.1, 4
"""The share of tasks that wait for nothing, or that nothing waits for; and how many tasks that guess is worth."""
FURTHER_LINKS, MOST_FURTHER_LINKS, FURTHER_WEIGHT = 0.3, 1.0, 20
"""How many predecessors the others have besides their first, usually and at most; and what that guess is worth."""
ONLY_A_CONSEQUENCE = 1.0
"""The odds that a task whose links were all ticked on blank lines has a closer one that is still missing."""
UNDER_A_TICK = 4.0
"""The factor for a link that would make such a tick needless."""
WITHDRAWN_CONSEQUENCE = 0.3
"""The chance that a tick which is taken back was no slip, but follows through a link that has been overlooked."""
PLAIN_LINKS, OTHER_RULES = 10, 3
"""Which rule to suggest is judged as if so many plain links had been chosen; or, without time, so many odd rules."""
RULES_AN_ENTITY = 2.0
"""In place of the links by distance, where entities do not lie in time."""

# The logarithm of the factor by which a sign raises the odds that x is a direct predecessor of y.
SIGNS = {
    "same phase": 0.0,
    "phase ends": 1.5,  # x is the last of its phase, and y the first of its own.
    "some words": 1.25,  # Their names share some rare words,
    "many words": 1.0,  # and on top of that, most of them.
    "open end": 0.5,  # Nothing else waits for x.
    "open start": 0.5,  # y waits for nothing else.
    "neighbour": 1.0,  # The row next to x precedes y, or the row next to y waits for x.
}
NEXT_ROW = 0.2
"""How much of that counts for neighbouring rows, where a link is likely anyway."""
# The same for hints, which add links where the signs only share them out.
HINTS = {
    "repeated": 5.0,  # The rule holds on another level.
    "drafted": 6.0,
    "just before": 4.0,  # By the dates or logs, y starts as soon as x has ended,
    "well before": -1.0,  # or some time after that,
    "not before": -3.0,  # or before it.
}
LAST_TO_END = 2
"""If more tasks than this end together, the dates do not say which of them the next one waits for."""
UNDRAFTED = -1.8
"""For all pairs of tasks that a draft has."""
SPREAD, SPREAD_OF_DISTANCES, SPREAD_OF_ALL = 0.4, 0.6, 0.4
"""The standard deviation of each of those logarithms between plans, of each band's, and of all bands' together."""
SOME_WORDS, MANY_WORDS, SAME_TASK = 0.1, 0.3, 0.5
"""Of the cosine between names, from 0 to 1. The last is for finding a draft's tasks."""

# When to show what.
WORTH_A_LINE, WORTH_A_ROW = 0.7, 0.1
"""The chance of a rule from which a pair is put in a list; and the same for the row above, which needs no words."""
LOOKALIKES = 0.3
"""Tasks whose names merely look alike share a cell if it is expected to hold fewer rules than this."""
WORTH_OF_A_CELL = 0.05
"""What settling one cell is worth, in rules found, when a grid is filled."""
GRIDS_FROM = 0.2
"""While more rules than this are missing for each task, a grid counts less than half: its ticks are then mostly
consequences of those rules, and its other cells would never have had to be shown."""
WORTH_OF_A_CHECK = 0.3
"""What dropping a wrong rule is worth while others are still being found."""
DOUBT = 0.0006
"""A rule is read back until the chance that it is a slip is less than this."""
SECOND_LOOK = 0.0008
"""Grids are shown again for as long as a second of them finds this many overlooked rules."""
