"""What needs a person's yes: the question, the answer, account links and composed addresses."""
