"""Holding platform connections: bridges' sockets, polling and sending."""
