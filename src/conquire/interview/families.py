"""Which family a problem belongs to. Nothing else in an interview depends on that."""

from conquire.core.acquisition import Family
from conquire.core.model import Model
from conquire.errors import InputError
from conquire.qualitative.model import QualitativeModel


def family_of(problem: Model) -> Family:
    """The family's side of an interview about the problem. A family is imported when it is needed."""
    if isinstance(problem, QualitativeModel):
        from conquire.qualitative.family import QualitativeFamily

        return QualitativeFamily(problem)
    from conquire.finite.family import FiniteFamily
    from conquire.finite.model import FiniteModel

    if isinstance(problem, FiniteModel):
        return FiniteFamily(problem)
    raise InputError(f"a problem is a QualitativeModel, a Project or a FiniteModel, not {problem!r:.60}")
