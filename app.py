"""The web app's entry point: run `streamlit run app.py`, or `rotcore` on your own machine."""

from rotcore.ui.app import main

main()
