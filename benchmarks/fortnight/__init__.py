"""Two weeks of Marit's life on a moved clock, in two groups and three private chats."""
