"""Results as HTML, the same in the app and in a notebook. Users' text stays text."""
