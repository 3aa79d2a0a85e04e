"""Bringing a lesson back when it applies: guards and reminders. Standard library only."""
