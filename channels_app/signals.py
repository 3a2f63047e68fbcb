from django.dispatch import Signal

# Sent with `channel` and `messages`, inside the transaction that stores them and under the channel's lock.
# They are all hers, or all other people's.
messages_stored = Signal()

# Sent with `channel` and `message_id`, the platform's, when its sender or a moderator takes a message back.
message_recalled = Signal()

# Sent with `persona`, `key`, `kind`, `user` and a greeting's `number`, when a socket opens a chat that is new.
chat_opened = Signal()
