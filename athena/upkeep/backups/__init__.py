"""One file that holds an installation, and putting it back. docs/backups.md has the format."""
