"""The one way to change a user's file: plans, consent, atomic apply and undo."""
