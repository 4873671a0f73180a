"""What is reviewed, and in which pieces: the filter, hunks and groups."""
