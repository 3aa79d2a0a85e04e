"""/learn-plan: from landed work to one classified decision."""
