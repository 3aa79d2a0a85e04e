"""The one way to change a user's file: all or nothing, and with undo."""
