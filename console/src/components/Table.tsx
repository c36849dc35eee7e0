import type { ReactNode } from 'react';

export interface Column<Item> {
  title: string;
  cell(item: Item): ReactNode;
  /** `main` takes the spare width and, on a phone, a line of its own. The others do not wrap. */
  kind?: 'main' | 'number';
  /** Left out on a phone. */
  minor?: boolean;
}

interface Props<Item> {
  items: Item[];
  columns: Column<Item>[];
  /** An item's `id` by default. */
  keyOf?(item: Item): string | number;
}

export function Table<Item>({
  items,
  columns,
  keyOf = (item) => (item as { id: number }).id,
}: Props<Item>): ReactNode {
  return (
    <div className="table">
      <table>
        <thead>
          <tr>
            {columns.map(({ title, kind, minor }) => (
              <th key={title} scope="col" data-kind={kind} data-minor={minor}>
                {title}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {items.map((item) => (
            <tr key={keyOf(item)} data-item>
              {columns.map(({ title, cell, kind, minor }) => (
                <td key={title} data-kind={kind} data-minor={minor}>
                  {cell(item)}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

/** An entry of a `<ul className="rows">`: for feeds, where a table would be too wide. */
export function Row(props: {
  lead?: ReactNode;
  detail?: ReactNode;
  end?: ReactNode;
  children: ReactNode;
}): ReactNode {
  return (
    <li data-item>
      {props.lead && <div className="rows-lead">{props.lead}</div>}
      <div className="rows-main">
        {props.children}
        {props.detail && <div className="muted small">{props.detail}</div>}
      </div>
      {props.end && <div className="rows-end row muted small">{props.end}</div>}
    </li>
  );
}
