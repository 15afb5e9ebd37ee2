"""Scores of plans. A submitted plan and a sampled plan go through the same code."""
