"""Noticing what may be worth learning: corrections, failures and their fixes."""
