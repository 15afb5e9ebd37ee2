"""The run folder, and the worker that fills it."""
