"""Charts, maps and the report."""
