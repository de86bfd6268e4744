"""What only copies of the first release's notebooks call. Today's do the same in their cells."""
