"""The screens, with one file for each.

If a server's first request is a link to a screen, Streamlit runs that page in place of app.py. So
each page starts the app when it is run as a script.
"""
