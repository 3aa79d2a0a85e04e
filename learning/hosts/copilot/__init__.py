"""GitHub Copilot CLI, which installs the plugin as it is and runs its hooks."""
