"""What the entrances share: reading lessons, the wiki and docs; similarity; replay."""
