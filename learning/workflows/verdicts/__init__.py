"""/learn-verdicts: from review records to advisory observations."""
