"""The built-in rules. Each file here holds one, and is found by itself."""

from importlib import import_module
from pkgutil import iter_modules

from ncutui.analysis.rule import Rule
from ncutui.analysis.sequence.rule import SequenceRule

_MODULES = [import_module(f".{module.name}", __name__) for module in iter_modules(__path__)]
_DEFINED = [value for module in _MODULES for value in vars(module).values()]
RULES = tuple(value for value in _DEFINED if isinstance(value, Rule))
SEQUENCE_RULES = tuple(value for value in _DEFINED if isinstance(value, SequenceRule))
