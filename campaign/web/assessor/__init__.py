"""Pages for those who judge."""
