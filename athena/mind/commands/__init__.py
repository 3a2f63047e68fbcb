"""Commands in a chat, such as /quiet. Code carries them out and answers them, and no model reads them."""
