"""`/v1`, so that any client of OpenAI's API can talk to her."""
