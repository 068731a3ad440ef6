"""What screens share: links, waiting, widgets, and one adapter for Streamlit's internals."""
