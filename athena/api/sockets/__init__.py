"""The chat socket and the event stream."""
