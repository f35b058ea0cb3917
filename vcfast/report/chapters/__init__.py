"""What each command has to say about its curves. Every verdict is computed from them."""
