"""Which family a problem belongs to. Nothing else in an interview depends on that."""

from conquire.core.acquisition import Family
from conquire.core.model import Model
from conquire.errors import InputError
from conquire.finite.model import FiniteModel
from conquire.qualitative.model import QualitativeModel


def family_of(problem: Model) -> Family:
    """The family's side of an interview about the problem. Only its own learners are imported."""
    if isinstance(problem, QualitativeModel):
        from conquire.qualitative.family import QualitativeFamily

        return QualitativeFamily(problem)
    if isinstance(problem, FiniteModel):
        from conquire.finite.family import FiniteFamily

        return FiniteFamily(problem)
    raise InputError(f"a problem is a QualitativeModel, a Project or a FiniteModel, not {problem!r:.60}")
