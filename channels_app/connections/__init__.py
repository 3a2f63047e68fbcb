"""Connections as they are stored. The gateway, which runs them, calls these from its threads."""
