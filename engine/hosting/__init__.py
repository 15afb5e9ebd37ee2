"""Serving many visitors from one machine: workspaces, stored studies, sharing and launch."""
