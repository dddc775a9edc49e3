"""One module or package for each command. Its `main` takes the lab's path and the arguments. None imports another."""
