"""A table like the paper's appendix, as a document for pdfLaTeX, XeLaTeX or LuaLaTeX."""

import re
import unicodedata
from string import Template

from rotcore.export.report import Report

COMMANDS = {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    '"': r"\textquotedbl{}",
    "'": r"\textquotesingle{}",
    "`": r"\textasciigrave{}",
    "\n": " ",
    **{special: f"\\{special}" for special in "#$%&_{}"},
    **{bracket: f"{{{bracket}}}" for bracket in "[]*"},
}
LIGATURE = re.compile(r"([-,<>])(?=\1)")
# What pdfLaTeX can set with the T2A and T1 encodings.
IN_T2A = "\u0400-\u045fҐґҒғҖҗҘҙҚқҠҡҢңҪҫҮүҰұҲҳҶҷҺһӘәӨө"
IN_T1 = "\x00-\u0125\u0128-\u0137\u0139-\u013e\u0141-\u0148\u014a-\u0165\u0168-\u017eȘșȚț"
CYRILLIC = re.compile(f"[{IN_T2A}]+")
IN_PDFTEX = re.compile(f"[{IN_T1}{IN_T2A}–—‘’“”„…€№]")

DOCUMENT = Template(r"""\documentclass{article}
\usepackage[margin=2cm]{geometry}
\usepackage{iftex,array,booktabs,longtable}
\ifPDFTeX
  \usepackage[$encodings]{fontenc}
  \newcommand{\cyr}[1]{{\fontencoding{T2A}\selectfont #1}}
$stand_ins\else
  \usepackage{fontspec}
  \IfFontExistsTF{CMU Serif}{\setmainfont{CMU Serif}}{%
    \IfFontExistsTF{cmunrm.otf}{\setmainfont{cmunrm.otf}}{}}
  \newcommand{\cyr}[1]{#1}
\fi
\newcolumntype{W}{>{\raggedright\arraybackslash}p{0.43\linewidth}}
\setlength{\LTcapwidth}{\linewidth}
\begin{document}
\small
\begin{longtable}{rWW}
\caption{$caption} \\
\toprule $$k$$ & Negative & Positive \\ \midrule
\endfirsthead
\toprule $$k$$ & Negative & Positive \\ \midrule
\endhead
$rows
\end{longtable}
\end{document}
""")


def escape(text: str) -> str:
    def one(character: str) -> str:
        is_unprintable = unicodedata.category(character)[0] == "C"
        return COMMANDS.get(character) or (_code(character) if is_unprintable else character)

    escaped = "".join(map(one, unicodedata.normalize("NFC", text)))
    return CYRILLIC.sub(r"\\cyr{\g<0>}", LIGATURE.sub(r"\1\\kern0pt{}", escaped))


def _code(character: str) -> str:
    return f"{{[U+{ord(character):04X}]}}"


def latex(report: Report) -> bytes:
    rows = []
    for component, _, annotation in report.entries():
        negative, positive = (escape(str(pole)) for pole in component.poles)
        rows.append(rf"{component.k} & {negative} & {positive} \\")
        if remark := ". ".join(filter(None, [annotation.name, annotation.text])):
            rows.append(
                rf"& \multicolumn{{2}}{{p{{0.86\linewidth}}}}{{\itshape {escape(remark)}}} \\"
            )
        rows.append(r"\midrule")
    body, caption = "\n".join(rows), escape(f"{report.title}. {report.caption}")
    # pdfLaTeX stops at a character that it lacks, so there its code point stands in.
    lacking = sorted(c for c in set(body + caption) if not IN_PDFTEX.match(c))
    stand_ins = "".join(
        f"  \\DeclareUnicodeCharacter{{{ord(c):04X}}}{{{_code(c)}}}\n" for c in lacking
    )
    encodings = "T2A,T1" if CYRILLIC.search(body + caption) else "T1"
    return DOCUMENT.substitute(
        encodings=encodings, stand_ins=stand_ins, caption=caption, rows=body
    ).encode()


def latex_notes(report: Report) -> list[str]:
    text = "".join(str(pole) for component, _, _ in report.entries() for pole in component.poles)
    if lacking := sorted({character for character in text if not IN_PDFTEX.match(character)}):
        return [
            f"pdfLaTeX prints {' '.join(lacking[:5])} and the like as code points. To set them, "
            "use XeLaTeX, and name a font that has them in \\setmainfont."
        ]
    return []
