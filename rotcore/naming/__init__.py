"""What poles are about: labels, names and themes, and search by meaning."""
