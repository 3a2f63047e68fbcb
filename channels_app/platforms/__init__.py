"""One folder for each platform: its description in `__init__.py`, and its code in `adapter.py`."""
