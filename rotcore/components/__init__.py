"""What users hold: a rotation, its components and their poles, and annotations on them."""
