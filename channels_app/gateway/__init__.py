"""Running connections, on an event loop. All that they store goes through `channels_app.connections`."""
