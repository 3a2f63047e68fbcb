from django.dispatch import Signal

# Sent with `message`, hers too, inside the transaction that stores it and under its channel's lock.
message_stored = Signal()

# Sent with `channel` and `message_id`, the platform's, when its sender or a moderator takes a message back.
message_recalled = Signal()

# Sent with `persona`, `key`, `kind`, `user` and a greeting's `number`, when a socket opens a chat that is new.
chat_opened = Signal()
