"""What judges a change, and whose version of it counts."""
