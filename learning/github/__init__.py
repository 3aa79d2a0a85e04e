"""GitHub, reached only through the user's own `gh` and its login."""
