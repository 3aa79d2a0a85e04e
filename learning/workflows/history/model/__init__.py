"""Unattended judging of a history, through the Anthropic API or the user's own `claude` command."""
