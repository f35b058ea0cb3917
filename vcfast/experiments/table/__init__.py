"""Set the learning curve of your own table beside the bounds."""
