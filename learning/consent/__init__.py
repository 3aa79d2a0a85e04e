"""Plans, and the user's answer to them."""
