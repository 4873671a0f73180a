"""The rule schema, and how layers of rules combine."""
