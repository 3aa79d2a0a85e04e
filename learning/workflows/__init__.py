"""The entrances, one for each kind of evidence. None imports another."""
