"""Knowledge: documents that are read, cut into passages, and recalled like any memory."""
