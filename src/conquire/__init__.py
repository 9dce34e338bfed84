"""Constraint acquisition: answer simple questions, get an exact constraint model."""

import lazy_loader

# The public names are those of __init__.pyi. Each is imported on first use, so that `conquire --help` is instant.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
