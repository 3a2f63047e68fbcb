"""Our database backend, which Django looks for in a module named `base`, and the sending of batches."""
