"""The built-in rule alphabets, a folder for each domain."""
