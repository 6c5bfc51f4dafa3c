"""Fogcut's native code and its command. They are apart from `fogcut`, so that the command starts
without loading NumPy. Nothing here is public."""
