"""The pages of the app, one script each."""
