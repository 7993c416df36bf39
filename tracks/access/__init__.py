"""Who may see and do what: the one gate for pages, API, plots, downloads and mail."""
