"""The classroom's lessons, one to a module."""
