"""Finding what documents say that is no longer so."""
