"""The record of each turn, and its part in forgetting."""
