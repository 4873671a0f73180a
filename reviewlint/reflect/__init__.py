"""Learn from past reviews and from coding agents' transcripts."""
