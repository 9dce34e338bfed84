"""Each wording is read back by a small interpreter of English, and tried on concrete objects."""

import re
from itertools import combinations, combinations_with_replacement, product

import numpy as np
import pytest
from brute.networks import allen_relation
from hypothesis import example, given
from hypothesis import strategies as st

from conquire import QualitativeModel
from conquire.qualitative import wording
from conquire.qualitative.calculi import calculus_named
from conquire.qualitative.calculi.allen import RULES, milestone_dialect, relate
from conquire.qualitative.questions import RelationQuestion

COMPARISONS = {
    "only once|once|just as or later|together with or later": "{x} >= {y}",
    "by the time|just as or earlier|together with or earlier": "{x} <= {y}",
    "before|some time before": "{x} < {y}",
    "after|some time after": "{x} > {y}",
    "just as|together with": "{x} == {y}",
    "during": "c < {x} < d",
}
CLAUSE = re.compile(r"(start|end|happen) (.*) (?:Y|it)(?: has)?(?: (start|end|happen)\w*)?( or earlier| or later)?")
IDIOMS = {
    "overlap in time with Y": "a < d and c < b",
    "avoid any overlap with Y": "not (a < d and c < b)",
    "stay within the time of Y": "c <= a and b <= d",
    "span the whole time of Y": "a <= c and d <= b",
    "happen at the same time as Y": "a == c",
}


def as_python(text):
    """For x = (a, b) and y = (c, d)."""
    if text.startswith("either "):
        return " or ".join(f"({as_python(part)})" for part in text[7:].split(", or "))
    if text.startswith("both "):
        return " and ".join(f"({as_python(part)})" for part in text[5:].split(" and also "))
    if text in IDIOMS:
        return IDIOMS[text]
    text = re.sub("start and end (.*)", r"start \1 and end \1", text)
    clauses = []
    for clause in text.split(" and "):
        own, words, other, tail = CLAUSE.fullmatch(clause).groups("")
        (template,) = (template for names, template in COMPARISONS.items() if words + tail in names.split("|"))
        clauses.append(template.format(x="ab"[own == "end"], y="cd"[(other or own) == "end"]))
    return " and ".join(clauses)


def assert_exact(calculus, label, pairs):
    meaning = compile(as_python(wording.predicate(calculus, label).replace("{y}", "Y")), "", "eval")
    for (a, b), (c, d) in pairs:
        relation = int(relate(*map(np.array, (a, b, c, d))))
        assert eval(meaning, {"a": a, "b": b, "c": c, "d": d}) == bool(label >> relation & 1)


INTERVALS = list(product(combinations(range(4), 2), repeat=2))


@pytest.mark.parametrize("label", calculus_named("allen").phrases)
def test_allen_phrases(label):
    assert_exact(calculus_named("allen"), label, INTERVALS)


@given(st.integers(1, 8190))
def test_any_allen_label(label):
    assert_exact(calculus_named("allen"), label, INTERVALS)


@pytest.mark.parametrize("milestones", [(True, False), (False, True), (True, True)])
def test_phrases_stay_exact_for_milestones(milestones):
    dialect = milestone_dialect(*milestones)
    spans = list(combinations_with_replacement(range(4), 2))
    pairs = [(x, y) for x, y in product(spans, repeat=2) if (x[0] == x[1], y[0] == y[1]) == milestones]
    for label in range(1, 8191, 7):
        if label & ~dialect.unspoken:
            assert_exact(dialect, label, pairs)


def meaning_of(sentence, x, y):
    """Whether the spans of “x” and “y” do what a clause such as "“y” does not start before “x” has ended" says."""
    subject, verb, rest = re.fullmatch("“(.)” (must |cannot |does not |does |)(.*)", sentence).groups()
    (a, b), (c, d) = (x, y) if subject == "x" else (y, x)
    assert f"“{subject}”" not in rest
    rest = re.sub(r"^(start|end|happen|overlap|stay)s ", r"\1 ", re.sub("“.”", "Y", rest))
    return eval(as_python(rest), {"a": a, "b": b, "c": c, "d": d}) != ("not" in verb)


def setting(milestones):
    """The dialects of a pair, and an example of each relation that it can have."""
    spans = list(combinations_with_replacement(range(4), 2))
    pairs = [(x, y) for x, y in product(spans, repeat=2) if (x[0] == x[1], y[0] == y[1]) == milestones]
    if not any(milestones):
        return (ALLEN, ALLEN), {ALLEN.label([allen_relation(x, y)]): (x, y) for x, y in pairs}
    dialects = milestone_dialect(*milestones), milestone_dialect(*milestones[::-1])
    return dialects, {1 << int(relate(*map(np.array, (*x, *y)))): (x, y) for x, y in pairs}


ALLEN = calculus_named("allen")
SETTINGS = {milestones: setting(milestones) for milestones in product((False, True), repeat=2)}
LABELS = st.integers(1, 8191) | st.sampled_from(list(ALLEN.phrases))
MISREAD = re.compile("no (later|earlier|further)|can it also|allowed in which|only once")


@given(st.sampled_from(["all", "any"]), LABELS, st.sampled_from(list(SETTINGS)))
@example("all", ALLEN.label(["pi", "mi"]), (False, False))
@example("any", ALLEN.universal & ~ALLEN.label(["pi"]), (False, False))
def test_a_question_asks_what_its_item_says(kind, label, milestones):
    dialects, examples = SETTINGS[milestones]
    listed = [relation for relation in examples if label & relation]
    text = wording.question(kind, "x", [("y", dialects, label)], None)
    assert "“x”" in text and "“y”" in text and not MISREAD.search(text)
    if "independent" in text:
        assert kind == "all" and len(listed) == len(examples)
    elif listed:
        some, every = re.fullmatch(r"Can (.*)\?|As long as (.*), is any timing of the two fine\?", text).groups()
        assert len(listed) == 1 or kind == ("any" if some else "all")
        assert [relation for relation, spans in examples.items() if meaning_of(some or every, *spans)] == listed


@given(LABELS, st.sampled_from(list(SETTINGS)))
def test_a_rule_says_what_its_label_allows(label, milestones):
    dialects, examples = SETTINGS[milestones]
    allowed = [relation for relation in examples if label & relation]
    text = wording.rule("“x”", "“y”", label, *dialects).removesuffix(".")
    if 0 < len(allowed) < len(examples):
        assert [relation for relation, spans in examples.items() if meaning_of(text, *spans)] == allowed
    else:
        assert text.endswith("are independent" if allowed else "have no relation left")


def test_the_usual_rules_read_well():
    model = QualitativeModel("allen", ["code", "test"])
    assert {word: model.sentence(("code", "test", relations)) for word, (relations, _) in RULES.items()} == {
        "FS": "“test” must start only once “code” has ended.",
        "before": "“code” must start only once “test” has ended.",
        "SS": "“test” cannot start before “code” has started.",
        "FF": "“test” cannot end before “code” has ended.",
        "apart": "“code” must avoid any overlap with “test”.",
        "straight": "“code” must end just as “test” starts.",
        "during": "“test” must stay within the time of “code”.",
        "SF": "“test” cannot end some time before “code” starts.",
    }


POINT_WORDS = {
    "come before {y}": "<",
    "come after {y}": ">",
    "come at the same time as {y}": "=",
    "come at the same time as {y} or earlier": "< =",
    "come at the same time as {y} or later": "= >",
    "come at a different time from {y}": "< >",
}


def test_point_phrases():
    calculus = calculus_named("point")
    assert {text: " ".join(calculus.names(label)) for label, text in calculus.phrases.items()} == POINT_WORDS


def test_phrases_for_a_half_of_the_compass():
    calculus, opposite = calculus_named("cardinal"), dict(zip("NSEW", "SNWE"))
    halves = {label: text for label, text in calculus.phrases.items() if "further" in text}
    assert len(halves) == 8
    for label, text in halves.items():
        strict, wide = re.fullmatch(r"lie (?:further (\w)\w+ than {y}|as far (\w)\w+ as {y} or further)", text).groups()
        for r, name in enumerate(calculus.relations):
            letters = name.replace("EQ", "")
            holds = strict.upper() in letters if strict else opposite[wide.upper()] not in letters
            assert holds == bool(label >> r & 1)


REGION_WORDS = {
    "stay clear of {y}, not even touching it": lambda f: not f["touch"],
    "touch or overlap {y}": lambda f: f["touch"],
    "share no area with {y}": lambda f: not f["share"],
    "share some area with {y}": lambda f: f["share"],
    "lie within {y}": lambda f: f["within"],
    "cover all of {y}": lambda f: f["cover"],
    "lie at least partly outside {y}": lambda f: not f["within"],
    "leave at least part of {y} uncovered": lambda f: not f["cover"],
    "be a smaller part of {y}": lambda f: f["within"] and not f["cover"],
    "have {y} as a smaller part": lambda f: f["cover"] and not f["within"],
    "touch {y} from outside": lambda f: f["touch"] and not f["share"],
    "partly overlap {y}": lambda f: f["share"] and not f["within"] and not f["cover"],
    "be a smaller part of {y} that touches its edge": lambda f: f["within"] and not f["cover"] and f["edge"],
    "lie inside {y}, clear of its edge": lambda f: f["within"] and not f["edge"],
    "have {y} as a smaller part that touches the edge": lambda f: f["cover"] and not f["within"] and f["edge"],
    "have {y} inside, clear of the edge": lambda f: f["cover"] and not f["edge"],
    "be the same region as {y}": lambda f: f["within"] and f["cover"],
}


@pytest.mark.parametrize("name", ["rcc8", "rcc5"])
def test_region_phrases_agree_with_the_drawings(name):
    calculus, (c, d) = calculus_named(name), (2, 5)
    for (label, phrase), (r, relation) in product(calculus.phrases.items(), enumerate(calculus.relations)):
        a, b = calculus.sketches[relation]
        facts = {"touch": a <= d and c <= b, "share": a < d and c < b, "edge": a == c or b == d}
        facts |= {"within": c <= a and b <= d, "cover": a <= c and d <= b}
        assert REGION_WORDS[phrase](facts) == bool(label >> r & 1)


def test_sentences():
    model = QualitativeModel("allen", ["roof {x}", "walls {y}", "paint"], [("walls {y}", "roof {x}", "p m")])

    def text(kind, relations, *others):
        return RelationQuestion(model, kind, *(model.cell("roof {x}", relations=relations, y=y) for y in others)).text

    assert model.describe() == ["“roof {x}” must start only once “walls {y}” has ended."]
    assert (
        text("any", "p m o oi s si d di f fi eq", "walls {y}") == "Can “roof {x}” start before “walls {y}” has ended?"
    )
    assert text("all", "p m", "walls {y}") == (
        "As long as “walls {y}” does not start before “roof {x}” has ended, is any timing of the two fine?"
    )
    assert text("all", model.calculus.relations, "walls {y}", "paint") == (
        "Is “roof {x}” independent of each of “walls {y}” and “paint”?"
    )
    assert text("any", "m", "walls {y}", "paint") == (
        "For at least one of “walls {y}” and “paint”: can “roof {x}” end just as that one starts?"
    )


@pytest.mark.parametrize(
    ("relations", "clause"),
    [
        ("TPP NTPP EQ", "“a” lies within “b”"),
        ("TPPi NTPPi", "“b” is a smaller part of “a”"),
        ("DC EC PO TPPi NTPPi", "“a” does not lie within “b”"),
        ("DC EC PO TPP NTPP TPPi NTPPi", "“a” is not the same region as “b”"),
        ("EC PO TPP NTPP TPPi NTPPi EQ", "“a” does touch or overlap “b”"),
    ],
)
def test_conditions_on_regions(relations, clause):
    model = QualitativeModel("rcc8", "ab")
    question = RelationQuestion(model, "all", model.cell("a", "b", relations))
    assert question.text == f"As long as {clause}, is any arrangement of the two fine?"
