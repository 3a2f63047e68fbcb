"""Keeping the tables that only grow within bounds. docs/retention.md says what goes and what stays."""
