"""Results for people to see: as HTML, as figures and as files."""
