"""Reading units, tables and plans; writing exports."""
