"""The typed description of a study. The pages and the command line both build it."""
