"""What the user changed by hand in lines that the agent had written."""
