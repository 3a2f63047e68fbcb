from django.dispatch import Signal

# Sent with `message`, hers too, inside the transaction that stores it and under its channel's lock.
message_stored = Signal()
