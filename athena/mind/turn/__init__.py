"""Running a turn. Start with runner.py."""
