"""Reading what has been learned: lessons, memories, rules, pages and instruction files."""
