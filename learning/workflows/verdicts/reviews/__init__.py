"""Pull-request reviews as evidence: fetch them, show them, and check what the model makes of them."""
