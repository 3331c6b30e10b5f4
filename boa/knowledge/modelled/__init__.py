"""What a model of the cost says, in sentences: of a search's evaluations, or of any table."""
