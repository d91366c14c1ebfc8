"""Pictures of games. Importing this package imports no drawing library."""
