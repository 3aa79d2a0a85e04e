"""Figures beside their targets. Run them with ./scripts/bench."""
