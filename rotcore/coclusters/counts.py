"""A non-negative matrix with names for its rows and columns."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from rotcore.base.errors import RotcoreError, as_strings, require_count
from rotcore.base.limits import current_limits
from rotcore.base.wording import counted, quoted
from rotcore.coclusters.factors import truncated_svd
from rotcore.formats.plain import PlainCounts
from rotcore.formats.reading import Readings
from rotcore.models.embedding import Embedding

LARGEST_CELL = 1e100
"""A cell from this size up counts as infinite, which keeps sums and squares within float64."""
LARGEST_EXACT_WHOLE = 2**53
"""From here up, every float64 is whole, and not every whole number is a float64."""


class Counts:
    """A matrix of counts with named rows and columns. Empty ones are dropped, with a note."""

    def __init__(
        self, rows: Iterable[str], columns: Iterable[str], matrix: Any, notes: Iterable[str] = ()
    ) -> None:
        self.rows, self.columns = as_strings(rows, "rows"), as_strings(columns, "columns")
        self.notes = as_strings(notes, "notes")
        self.readings: Readings = {}
        try:
            dense_or_sparse = matrix if hasattr(matrix, "tocsr") else np.asarray(matrix, np.float64)
            self.matrix: Any = csr_array(dense_or_sparse, dtype=np.float64, copy=True)
        except (TypeError, ValueError) as error:
            raise RotcoreError(f"The matrix must be a table of numbers: {error}") from error
        self._check()
        self.matrix.sum_duplicates()
        self.matrix.eliminate_zeros()
        if not self.matrix.nnz:
            raise RotcoreError("Every count is zero, so there is nothing to cluster.")
        current_limits().check_cells(self.matrix.nnz)
        self.rows, filled_rows = self._drop_empty(self.rows, "row", axis=1)
        self.columns, filled_columns = self._drop_empty(self.columns, "column", axis=0)
        self.matrix = self.matrix[filled_rows][:, filled_columns]

    @staticmethod
    def of(plain: PlainCounts) -> "Counts":
        """Return the counts that were read from a file."""
        try:
            counts = Counts(plain.rows, plain.columns, plain.matrix, plain.notes)
        except RotcoreError as error:
            error.readings = plain.readings  # another reading may mend it
            raise
        counts.readings = plain.readings
        return counts

    def __repr__(self) -> str:
        return f"<Counts of {len(self.rows):,} rows × {len(self.columns):,} columns>"

    def _check(self) -> None:
        """Raise RotcoreError for a wrong shape, a repeated name, or a cell that is no count."""
        if self.matrix.shape != (len(self.rows), len(self.columns)):
            raise RotcoreError(
                f"There are {len(self.rows):,} row names and {len(self.columns):,} column names, "
                f"but the matrix has the shape {self.matrix.shape}."
            )
        for kind, names in (("rows", self.rows), ("columns", self.columns)):
            if len(set(names)) < len(names):
                repeated = Counter(names).most_common(1)[0][0]
                raise RotcoreError(f"Two {kind} are called {quoted(repeated)}. Rename one.")
        is_count = (self.matrix.data >= 0) & (self.matrix.data < LARGEST_CELL)
        if len(bad := np.flatnonzero(~is_count)):
            cells = self.matrix.tocoo()
            row, column = self.rows[cells.row[bad[0]]], self.columns[cells.col[bad[0]]]
            raise RotcoreError(
                f"The cell in row {quoted(row)}, column {quoted(column)} is "
                f"{cells.data[bad[0]]:g}. Cells must be finite and not negative."
            )

    def _drop_empty(self, names: list[str], kind: str, axis: int) -> tuple[list[str], Any]:
        """Return the names and indices of the filled rows or columns, and note the empty ones."""
        totals = self.matrix.sum(axis=axis)
        if len(empty := np.flatnonzero(totals == 0)):
            dropped = counted(len(empty), f"empty {kind}")
            self.notes.append(f"Dropped {dropped} (first: {quoted(names[empty[0]])}).")
        filled = np.flatnonzero(totals)
        return [names[index] for index in filled], filled

    def row_vectors(self, dimensions: int) -> Embedding:
        """Return the rows of the truncated SVD's UΣ as a model, those with most counts first."""
        require_count("dimensions", dimensions)
        svd = truncated_svd(self.matrix, dimensions)
        order = np.argsort(-self.matrix.sum(axis=1), kind="stable")
        return Embedding([self.rows[row] for row in order], (svd.left * svd.values)[order])

    @property
    def are_whole(self) -> bool:
        """Whether the cells count events, so that some of those can be held out."""
        values = self.matrix.data
        return bool(np.all(values == np.round(values)) and values.max() < LARGEST_EXACT_WHOLE)
