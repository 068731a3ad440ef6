"""Figures, each described once as plain data and then drawn for the screen or for print.

- kinds.py defines the data. charts, column_charts, matches, placed and pictures make it.
- screen.py and screen_points.py draw it with plotly.
- printing.py makes an SVG, PDF or PNG file of it, which paper.py draws with matplotlib.

matplotlib takes half a second to import. So fonts, labels, paper, pictures and typesetting, which
need it, are imported only inside the functions that use them.
"""
