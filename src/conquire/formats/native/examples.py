"""Examples as a journal holds them."""

import numpy as np

from conquire.core.model import ExampleSet, Model
from conquire.core.questions import Json
from conquire.finite.examples import Examples
from conquire.finite.model import FiniteModel
from conquire.qualitative.logs import Log, as_log


def examples_document(examples: ExampleSet) -> Json:
    """Assignments must be over the variables of the journal's problem, in their order."""
    if isinstance(examples, Examples):
        return {"values": examples.values.tolist(), "labels": examples.labels.tolist()}
    cases = as_log(examples).cases
    return {"cases": {case: {task: list(map(float, span)) for task, span in cases[case].items()} for case in cases}}


def examples_of(document: Json, problem: Model) -> ExampleSet:
    """The examples that `examples_document` described."""
    if isinstance(problem, FiniteModel):
        labels = np.array(document["labels"], np.int64)
        values = np.array(document["values"], np.int64).reshape(len(labels), len(problem.variables))
        return Examples(problem.variables, values, labels, stated_bounds=True)
    cases = document["cases"]
    return Log({case: {task: (float(a), float(b)) for task, (a, b) in cases[case].items()} for case in cases})
