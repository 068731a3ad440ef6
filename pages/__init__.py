"""One file per screen.

On a cold deep link Streamlit runs a page in place of app.py, so each page can start the app.
"""
