"""Loading what a turn sees. Start with loader.py."""
