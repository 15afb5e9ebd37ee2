"""Compiled samplers, all of one shape and bound by one set of rules."""
