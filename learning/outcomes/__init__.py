"""afterword report: whether each lesson worked."""
