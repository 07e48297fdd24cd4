"""A table as LaTeX, for the package booktabs."""

from tasks.tables.model import Cell, Header, Table

_ESCAPES = str.maketrans(
    {character: "\\" + character for character in "&%$#_{}"}
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        # After the \\ that ends a row, these two would be read as its arguments.
        "[": "{[}",
        "*": "{*}",
        "\n": " ",
        "\r": " ",
        "–": "--",
        "∞": r"$\infty$",
        "†": r"\dag{}",
        "‡": r"\ddag{}",
        "§": r"\S{}",
        "¶": r"\P{}",
    }
)


def escape(text: str) -> str:
    return text.translate(_ESCAPES)


def to_latex(table: Table) -> str:
    alignment = "".join("r" if column.numeric else "l" for column in table.columns)
    lines = [
        r"% Needs \usepackage{booktabs}",
        r"\begin{table*}",
        r"\centering",
        rf"\caption{{{escape(table.title)}}}",
        rf"\begin{{tabular}}{{{alignment}}}",
        r"\toprule",
        *map(_group_row, table.group_rows),
        _row([escape(column.label) for column in table.columns]),
    ]
    apart = None
    for row in table.rows:
        if row.apart != apart:
            lines.append(r"\midrule")
        apart = row.apart
        lines.append(_row([_cell(cell) for cell in row.cells]))
    lines += [r"\bottomrule", r"\end{tabular}"]
    lines += [rf"\par{{\footnotesize {escape(str(note))}}}" for note in table.notes]
    return "\n".join([*lines, r"\end{table*}", ""])


def _row(texts: list[str]) -> str:
    return " & ".join(texts) + r" \\"


def _group_row(headers: list[Header]) -> str:
    texts, rules, start = [], [], 1
    for label, span in headers:
        texts.append(rf"\multicolumn{{{span}}}{{c}}{{{escape(label)}}}")
        if label:
            rules.append(rf"\cmidrule(lr){{{start}-{start + span - 1}}}")
        start += span
    return f"{_row(texts)} {''.join(rules)}"


def _cell(cell: Cell) -> str:
    text = rf"\textbf{{{escape(cell.text)}}}" if cell.best else escape(cell.text)
    if cell.marks:
        text += rf"\textsuperscript{{{escape(''.join(cell.marks))}}}"
    return f"{text} {cell.counts_text}".rstrip()
