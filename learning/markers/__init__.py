"""The `<!-- learning -->` comments that the model leaves in its replies."""
