"""What knows nothing of personas: the database, the queue, the network, text, files and logs."""
