"""Review a coding agent's work before it says that it is done."""
