"""The Streamlit side: link state, waiting, and the pieces that pages are made of."""
