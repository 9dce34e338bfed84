"""Which reader takes which file."""

from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path

from conquire.core.model import Model
from conquire.errors import InputError, located, unknown
from conquire.formats.files import FilePath, Source
from conquire.formats.native import models, networks
from conquire.formats.networks import gqr, gqr_calculus, lirmm, names, tables
from conquire.formats.plans import mpp, mspdi, rcpsp, xer
from conquire.qualitative.calculi import calculus_named
from conquire.qualitative.calculus import Calculus

# A reader imports the library that only it needs when it runs.
READERS: dict[str, Callable[[Source], Iterator[Model]]] = {
    ".json": models.read,
    ".yaml": models.read,
    ".yml": models.read,
    ".target": lirmm.read,
    ".csp": gqr.read,
    ".txt": names.read,
    "": names.read,
    ".csv": tables.read,
    ".tsv": tables.read,
    ".xlsx": tables.read,
    ".xml": mspdi.read,
    ".mpp": mpp.read,
    ".mpx": mpp.read,
    ".xer": xer.read,
    ".sm": rcpsp.read,
    ".rcp": rcpsp.read,
    ".dzn": rcpsp.read_dzn,
}


def read(source: Source) -> Iterator[Model]:
    """Every problem or model in a file, which its extension must tell the format of."""
    suffix = source.path.suffix.lower()
    if suffix not in READERS:
        raise unknown("file type", source.path.suffix, filter(None, READERS))
    return READERS[suffix](source)


def only(models: Iterator[Model]) -> Model:
    """The one model that a file should hold."""
    if len(found := list(islice(models, 2))) != 1:
        raise InputError(f"holds {'several networks' if found else 'no network'}, where one is needed")
    return found[0]


def load_calculus(name_or_path: FilePath) -> Calculus:
    """A shipped calculus, or one from a JSON, YAML or GQR .spec file."""
    path = Path(name_or_path)
    if not path.suffix:
        return calculus_named(str(name_or_path))
    with located(path):
        return (gqr_calculus.read if path.suffix.lower() == ".spec" else networks.read_calculus)(Source(path))
