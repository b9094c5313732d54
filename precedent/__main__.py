"""`python -m precedent` is the `precedent` command."""

from importlib import import_module

# The folders that make up the package are joined only when it is installed, so a type checker cannot follow this.
import_module("precedent.tools.main").main()
