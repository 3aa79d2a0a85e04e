"""Unattended judging of history through the Anthropic API: the only code that sends anything out."""
