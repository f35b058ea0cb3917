"""Find how many examples your own table needs."""
