"""Putting an interview's questions to an oracle that is a function or a program."""

from concurrent.futures import FIRST_COMPLETED, Executor, Future, ThreadPoolExecutor, wait
from typing import Protocol

from conquire.core.memory import short_pauses
from conquire.core.questions import Oracle, Question, Reply
from conquire.errors import InputError
from conquire.oracles.program import ProgramOracle, request

WORKER_LIMIT = 256


class Asking(Protocol):
    """What an oracle needs of an interview."""

    def ask(self, respondent: str = "", seat: int = 0) -> Question | None: ...

    def tell(self, question: Question, reply: Reply, respondent: str = "", seat: int = 0) -> None: ...


def consult(interview: Asking, oracle: Oracle, workers: int = 1, executor: Executor | None = None) -> None:
    """Put every remaining question to the oracle: to `workers` of it at once, on threads or the executor."""
    if not 1 <= workers <= WORKER_LIMIT:
        raise InputError(f"workers must be 1 to {WORKER_LIMIT}, not {workers}")
    with short_pauses() as set_aside:
        if executor:
            _in_parallel(interview, oracle, workers, executor)
        elif workers > 1:
            threads = ThreadPoolExecutor(workers)
            try:
                _in_parallel(interview, oracle, workers, threads)
            finally:
                threads.shutdown(wait=False, cancel_futures=True)
        else:
            while (question := interview.ask()) is not None:
                interview.tell(question, oracle(question))
                if question.id % 4096 == 0:
                    set_aside()


def _in_parallel(interview: Asking, oracle: Oracle, workers: int, executor: Executor) -> None:
    idle = list(range(workers))  # Copies of one oracle are one respondent, on several seats.
    running: dict[Future[Reply], tuple[Question, int]] = {}
    failure: Exception | None = None
    while True:
        while idle and not failure and (question := interview.ask(seat=idle[-1])):
            # A program needs only the request, which spares a cluster the whole problem.
            future = (
                executor.submit(oracle.exchange, request(question))
                if isinstance(oracle, ProgramOracle)
                else executor.submit(oracle, question)
            )
            running[future] = question, idle.pop()
        if not running:
            break
        for future in wait(running, return_when=FIRST_COMPLETED).done:
            question, seat = running.pop(future)
            try:
                interview.tell(question, future.result(), seat=seat)
            except Exception as error:  # The answers that are still on their way are worth waiting for.
                failure = failure or error
            idle.append(seat)
    if failure:
        raise failure
