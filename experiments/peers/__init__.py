"""Other solvers' models of the same problems."""
