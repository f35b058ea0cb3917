"""Draw on Matplotlib axes. Nothing here makes a page or writes a file."""
