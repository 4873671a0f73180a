"""What is reviewed, and how it is shown: filter, groups and context."""
