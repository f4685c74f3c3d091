"""The built-in rules. Each file here holds one, and is found by itself."""

from importlib import import_module
from pkgutil import iter_modules

from ncutui.analysis.rule import Rule

_MODULES = [import_module(f".{module.name}", __name__) for module in iter_modules(__path__)]
RULES = tuple(value for module in _MODULES for value in vars(module).values() if isinstance(value, Rule))
