"""Slips, disputes, don't-knows and corrections never end in a status that claims too much."""

import pytest
from brute import same_solutions

import conquire
from conquire import Because, InputError, Interview, QualitativeModel, classic, random_network
from conquire.qualitative.family import QualitativeFamily

PAIR = QualitativeModel("point", "ab")
CHAIN = QualitativeModel("point", "abc", [(x, y, "<") for x, y in ("ab", "bc", "ac")])
CYCLE = [(x, y, "<") for x, y in ("ab", "bc", "ca")]
TARGETS = [random_network("allen", 4, 2, 2, seed=1), classic("latin", 3)]


@pytest.mark.parametrize("seed", range(15))
def test_copies_of_an_oracle_can_take_back_one_anothers_slip(seed):
    target, slips = random_network("allen", 5, 4, 1, seed=seed), []

    def oracle(question):
        if (truth := target.oracle()(question)) and not slips and question.id > 3:
            slips.append(question)
            return False
        return truth

    result = conquire.learn(target.without_constraints(), oracle, questions="basic", workers=2)
    assert slips and result.status == "converged" and same_solutions(result.model, target)


@pytest.mark.parametrize("reopened", [False, True])
def test_a_tie_blocks_the_verdict_until_a_third_breaks_it(reopened):
    interview = Interview(PAIR, algorithm="geqca1", patience=0)
    disputed = interview.ask("ann")
    interview.tell(interview.ask("bob"), False, "bob")
    interview.tell(disputed, True, "ann")
    for name in ("ann", "bob"):
        while question := interview.ask(name):
            interview.tell(question, question != disputed or name == "ann", name)
    if reopened:
        interview.reload()
    result = interview.result()
    assert result.status == "incomplete" and "disagree" in result.reason
    interview.tell(interview.ask("cy"), False, "cy")
    assert interview.result().status == "converged" and interview.model().relations("a", "b") == ("=", ">")


@pytest.mark.parametrize("level", ["basic", "yes-no"])
@pytest.mark.parametrize(("reasons", "error_rate"), [(CYCLE, 0), ([("b", "c", ">")] * 3, 0.05)])
def test_wrong_reasons_are_found_out(level, reasons, error_rate):
    unsaid = [Because(reasons)]
    result = conquire.learn(
        CHAIN.without_constraints(),
        lambda question: CHAIN.oracle()(question) or (unsaid.pop() if unsaid else False),
        questions=level,
        error_rate=error_rate,
    )
    assert not unsaid and result.status == "converged" and same_solutions(result.model, CHAIN)


@pytest.mark.parametrize("error_rate", [0, 0.05])
def test_a_clash_that_nobody_stands_by_is_no_collapse(error_rate):
    interview = Interview(problem := CHAIN.without_constraints(), error_rate=error_rate)
    for constraint in CYCLE:
        interview.tell(*QualitativeFamily(problem).reason(constraint))
    assert interview.run(lambda question: None).status == "incomplete" and interview.finished


def test_answers_that_could_not_be_checked_do_not_converge():
    interview = Interview(CHAIN.without_constraints(), error_rate=0.1)
    result = interview.run(lambda question: None if interview.is_repeat(question) else CHAIN.oracle()(question))
    assert result.status == "incomplete" and "checked" in result.reason


@pytest.mark.parametrize("target", TARGETS, ids=str)
def test_what_one_does_not_know_goes_to_another_or_to_a_later_run(folder, target):
    def unsure(question):
        return None if question.id % 3 else target.oracle()(question)

    interview = Interview(problem := target.without_constraints())
    assert interview.run(lambda question: None).status == "incomplete" and interview.finished
    while question := interview.ask("bob"):
        interview.tell(question, target.oracle()(question), "bob")
    assert interview.result().status == "converged" and same_solutions(interview.result().model, target)
    conquire.learn(problem, unsure, journal="i.db")
    result = conquire.learn(problem, target.oracle(), journal="i.db")
    assert result.status == "converged" and same_solutions(result.model, target)


def test_undoing_a_correction_restores_the_answer():
    interview = Interview(TARGETS[0].without_constraints(), questions="checklist")
    interview.run(TARGETS[0].oracle())
    before, first = dict(interview.ledger.verdicts), interview.answers[0]
    with pytest.raises(InputError, match="true, false or null"):
        interview.correct(first.number, "no")
    interview.correct(first.number, not first.value)
    assert len(interview.undo()) == 1 and interview.ledger.verdicts == before
    assert first.question not in [answer.question for answer in interview.undo()]


def stuck(knowledge):
    while True:
        yield QualitativeFamily(knowledge.problem).reason(("a", "b", "<"))[0]


@pytest.mark.parametrize(("algorithm", "cause"), [(f"{__name__}:stuck", "keeps asking"), ("builtins:id", "generator")])
def test_a_faulty_learner_is_named(algorithm, cause):
    with pytest.raises(InputError, match=cause):
        conquire.learn(PAIR, lambda question: True, algorithm=algorithm)


@pytest.mark.parametrize("spec", ["allen:5:1.2.3:1:sat", "allen:5:4-2:1:sat"])
def test_a_malformed_random_instance_is_refused(cli, spec):
    run = cli("experiment", spec, "-o", "out", "--workers", 1)
    assert run.code == 2 and spec in run.err


def test_a_query_about_a_model_without_solutions_says_so(cli):
    conquire.save(QualitativeModel("point", "abc", CYCLE), "m.json")
    run = cli("query", "m.json", "a", "b", "-r", "<", "--json")
    assert (run.code, run.json) == (3, {"satisfiable": False})


def test_a_released_question_goes_to_the_next_respondent():
    interview = Interview(PAIR)
    question = interview.ask("leaver")
    interview.release("leaver")
    assert interview.ask("bob") is question
