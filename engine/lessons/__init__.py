"""The example state and the classroom experiments."""
