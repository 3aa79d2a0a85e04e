"""afterword scan: what recurs across past conversations."""
