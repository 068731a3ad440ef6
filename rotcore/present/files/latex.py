"""A table like the paper's appendix, as a document for pdfLaTeX, XeLaTeX or LuaLaTeX."""

import re
import unicodedata
from collections.abc import Iterator
from string import Template

from rotcore.components.component import Pole
from rotcore.present.report import Report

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
"""It finds a doubled character that TeX would join into one sign, as it makes a dash of --."""
# These are the characters that pdfLaTeX can set with the T2A and T1 encodings.
IN_T2A = "\u0400-\u045fҐґҒғҖҗҘҙҚқҠҡҢңҪҫҮүҰұҲҳҶҷҺһӘәӨө"
IN_T1 = "\x00-\u0125\u0128-\u0137\u0139-\u013e\u0141-\u0148\u014a-\u0165\u0168-\u017eȘșȚț"
CYRILLIC = re.compile(f"[{IN_T2A}]+")
IN_PDFTEX = re.compile(f"[{IN_T1}{IN_T2A}–—‘’“”„…€№]")
SHOWN_LACKING = 5
"""How many of the characters that pdfLaTeX lacks a warning shows. They are only examples."""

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
\newcolumntype{W}[1]{>{\raggedright\arraybackslash}p{#1\linewidth}}
\setlength{\LTcapwidth}{\linewidth}
\begin{document}
\small
$table
\end{document}
""")
WHOLE = Template(r"""\begin{longtable}{rW{0.43}W{0.43}}
\caption{$caption} \\
\toprule $$k$$ & Negative & Positive \\ \midrule
\endfirsthead
\toprule $$k$$ & Negative & Positive \\ \midrule
\endhead
$rows
\end{longtable}""")
PICKED = Template(r"""\begin{longtable}{rW{0.24}W{0.62}}
\caption{$caption} \\
\toprule $$k$$ & Name & Top $rows_are \\ \midrule
\endhead
$rows
\bottomrule
\end{longtable}""")


def escape(text: str) -> str:
    """Return LaTeX that prints the text as it is."""

    def one(character: str) -> str:
        is_unprintable = unicodedata.category(character)[0] == "C"
        return COMMANDS.get(character) or (_code(character) if is_unprintable else character)

    escaped = "".join(map(one, unicodedata.normalize("NFC", text)))
    return CYRILLIC.sub(r"\\cyr{\g<0>}", LIGATURE.sub(r"\1\\kern0pt{}", escaped))


def _code(character: str) -> str:
    """Return LaTeX that prints a character's code point, as [U+4E2D]."""
    return f"{{[U+{ord(character):04X}]}}"


def _words(report: Report, pole: Pole) -> str:
    """Return a pole as in the paper's appendix, with any English after each word."""
    glosses, kind = report.glosses(pole), pole.model.kind
    groups = [
        [f"{each} ({glosses[each]})" if each in glosses else each for each in group]
        for group in pole.groups
    ]
    return escape(kind.in_a_line(groups))


def _across(text: str) -> str:
    """Return a cell that spans the table's two wide columns."""
    return rf"\multicolumn{{2}}{{p{{0.86\linewidth}}}}{{{text}}}"


def _whole_rows(report: Report) -> Iterator[str]:
    """Yield the lines of the full table: each component's title, poles and annotation."""
    for component, description, annotation in report.entries():
        yield f"{component.k} & " + _across(rf"\bfseries {escape(description.title)}") + r" \\*"
        yield "& {} & {} ".format(*(_words(report, pole) for pole in component.poles)) + r"\\"
        if remark := ". ".join(filter(None, [annotation.name, annotation.text])):
            yield "& " + _across(rf"\itshape {escape(remark)}") + r" \\"
        yield r"\midrule"


def _picked_rows(report: Report) -> Iterator[str]:
    """Yield a line for each component's leading pole, and for the other unless it is noise.

    A person's own name for the component replaces that of its leading pole.
    """
    for component, description, annotation in report.entries():
        poles = [
            pole
            for pole in reversed(component.poles)
            if not description.of(pole.sign).is_noise
            or description.of(pole.sign) is description.leading
        ]
        for pole in poles:
            about = description.of(pole.sign)
            name = (about is description.leading and annotation.name) or about.name or about.title
            sign = ""
            if len(poles) > 1:
                sign = "$^+$" if pole.sign > 0 else "$^-$"
            yield rf"{component.k}{sign} & {escape(name)} & {_words(report, pole)} \\"
        if annotation.text.strip():
            yield "& " + _across(rf"\itshape {escape(annotation.text)}") + r" \\"


def _table(report: Report) -> str:
    table, rows = (PICKED, _picked_rows) if report.is_picked else (WHOLE, _whole_rows)
    caption = escape(f"{report.title}. {report.caption}")
    return table.substitute(
        caption=caption, rows_are=f"{report.rotation.model.noun}s", rows="\n".join(rows(report))
    )


def latex(report: Report) -> bytes:
    """Return the report as a whole LaTeX document."""
    table = _table(report)
    # pdfLaTeX stops at a character that it lacks, so it is told to print the code point instead.
    lacking = sorted(each for each in set(table) if not IN_PDFTEX.match(each))
    stand_ins = "".join(
        f"  \\DeclareUnicodeCharacter{{{ord(each):04X}}}{{{_code(each)}}}\n" for each in lacking
    )
    encodings = "T2A,T1" if CYRILLIC.search(table) else "T1"
    return DOCUMENT.substitute(encodings=encodings, stand_ins=stand_ins, table=table).encode()


def latex_notes(report: Report) -> list[str]:
    """Return a warning if the table has characters that pdfLaTeX cannot set."""
    text = _table(report)
    if lacking := sorted({character for character in text if not IN_PDFTEX.match(character)}):
        examples = " ".join(lacking[:SHOWN_LACKING])
        return [
            f"pdfLaTeX prints {examples} and the like as code points. To set them, "
            "use XeLaTeX, and name a font that has them in \\setmainfont."
        ]
    return []
