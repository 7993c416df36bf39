"""Pages for those who run a campaign or a track."""
