import { getCoreRowModel, getSortedRowModel, useReactTable } from "@tanstack/react-table";
import type { ColumnDef } from "@tanstack/react-table";
import { useMemo, useState } from "react";
import type { ReactElement } from "react";
import type { Printed } from "../backend/types";
import { grouped } from "../text";
import { SortButton, ariaSort } from "./SortButton";

const ROWS_AT_ONCE = 400;

/** A result table, sorted by the numbers behind its rounded cells. */
export function ResultTable({ printed }: { printed: Printed }): ReactElement {
  const [shown, setShown] = useState(ROWS_AT_ONCE);
  const columns = useMemo(
    () =>
      printed.numeric.map((isNumeric, column): ColumnDef<string[]> => ({
        id: String(column),
        accessorFn: (cells, row) => (isNumeric ? (printed.numbers[row]?.[column] ?? undefined) : cells[column]),
        sortingFn: isNumeric ? "basic" : "alphanumeric",
        sortDescFirst: isNumeric,
        sortUndefined: "last",
      })),
    [printed],
  );
  const table = useReactTable({
    data: printed.cells,
    columns,
    getCoreRowModel: getCoreRowModel(),
    getSortedRowModel: getSortedRowModel(),
    autoResetAll: false,
  });
  const { rows } = table.getRowModel();
  const classOf = (column: number): string | undefined => (printed.numeric[column] ? "numeric" : undefined);

  return (
    <>
      <table className="results" aria-label={printed.title}>
        <thead>
          <tr>
            {table.getAllColumns().map((column, index) => (
              <th key={column.id} className={classOf(index)} aria-sort={ariaSort(column.getIsSorted())}>
                <SortButton
                  heading={printed.headings[index] ?? ""}
                  direction={column.getIsSorted()}
                  onClick={column.getToggleSortingHandler()}
                />
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.slice(0, shown).map((row) => (
            <tr key={row.id}>
              {row.original.map((cell, column) => (
                <td key={column} className={classOf(column)}>
                  {cell}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
      {rows.length > shown && (
        <button onClick={() => setShown(2 * shown)}>Show more of the {grouped(rows.length)} rows</button>
      )}
    </>
  );
}
