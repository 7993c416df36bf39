"""How results are shown and handed out. The pages, the API and the static archive all draw on it."""
