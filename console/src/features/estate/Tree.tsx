import { ChevronDown, ChevronRight, FolderOpen, LoaderCircle, Square, SquareCheck } from 'lucide-react';
import { type KeyboardEvent, type ReactNode, useId, useLayoutEffect, useRef, useState } from 'react';
import { Link, useNavigate } from 'react-router';
import { State } from '../../components/Badge';
import { Empty, Loaded } from '../../components/states';
import { formatCount } from '../../lib/format';
import { CLASS_ICONS, type ObjectRow, PLATFORM_NAMES } from './objects';
import { isSelectable, type Selection } from './selection';
import { type TreeRow, useTreeRows } from './tree-rows';
import './tree.css';

const ROW_HEIGHT = 36;
const SPARE_ROWS = 10;
const SAME_AS: Record<string, string> = { j: 'ArrowDown', k: 'ArrowUp' };

/** The row that each tree's cursor was last on. */
const cursorByRoot = new Map<number, number>();

/** What lies below an object. Only the rows in view are in the page, so a branch may hold any number. */
export function Tree({
  root,
  empty,
  selection,
}: {
  root: Pick<ObjectRow, 'id' | 'childCount'>;
  empty: string;
  selection: Selection;
}): ReactNode {
  const tree = useTreeRows(root);
  return (
    <Loaded query={tree}>
      {(rows) =>
        rows.length > 0 ? (
          <Rows rootId={root.id} rows={rows} toggle={tree.toggle} selection={selection} />
        ) : (
          <Empty icon={FolderOpen} title={empty} />
        )
      }
    </Loaded>
  );
}

function scrollToRow(element: HTMLElement | null, index: number): void {
  if (!element) return;
  const top = index * ROW_HEIGHT;
  element.scrollTop = Math.max(Math.min(element.scrollTop, top), top + ROW_HEIGHT - element.clientHeight);
}

function Rows({
  rootId,
  rows,
  toggle,
  selection,
}: {
  rootId: number;
  rows: TreeRow[];
  toggle(id: number): void;
  selection: Selection;
}): ReactNode {
  const treeId = useId();
  const navigate = useNavigate();
  const viewport = useRef<HTMLDivElement>(null);
  const [firstInView, setFirstInView] = useState(0);
  const [cursorId, setCursorId] = useState(cursorByRoot.get(rootId));
  const at = Math.max(
    rows.findIndex(({ object }) => object.id === cursorId),
    0,
  );
  const { object, open, level } = rows[at] as TreeRow;
  const [startAt] = useState(at);
  useLayoutEffect(() => scrollToRow(viewport.current, startAt), [startAt]);

  const moveTo = (index: number): void => {
    const within = Math.min(Math.max(index, 0), rows.length - 1);
    const { id } = (rows[within] as TreeRow).object;
    cursorByRoot.set(rootId, id);
    setCursorId(id);
    scrollToRow(viewport.current, within);
  };
  const rowsInView = (): number => Math.floor((viewport.current?.clientHeight ?? 0) / ROW_HEIGHT);
  const select = (row: TreeRow, asRange: boolean): void =>
    selection.toggle(row.object, asRange ? rows.map((shown) => shown.object) : undefined);
  const keys: Record<string, (event: KeyboardEvent) => void> = {
    ' ': ({ shiftKey }) => select(rows[at] as TreeRow, shiftKey),
    ArrowDown: () => moveTo(at + 1),
    ArrowUp: () => moveTo(at - 1),
    PageDown: () => moveTo(at + rowsInView()),
    PageUp: () => moveTo(at - rowsInView()),
    Home: () => moveTo(0),
    End: () => moveTo(rows.length - 1),
    Enter: () => navigate(`/objects/${object.id}`),
    ArrowRight() {
      if (!open && object.childCount > 0) toggle(object.id);
      else if (rows[at + 1]?.level === level + 1) moveTo(at + 1);
    },
    ArrowLeft() {
      if (open) toggle(object.id);
      else if (level > 1) moveTo(rows.findLastIndex((row, index) => index < at && row.level < level));
    },
  };
  const onKeyDown = (event: KeyboardEvent): void => {
    const act = keys[SAME_AS[event.key] ?? event.key];
    if (!act || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    act(event);
  };

  const isNear = (index: number): boolean =>
    index >= firstInView - SPARE_ROWS && index < firstInView + innerHeight / ROW_HEIGHT + SPARE_ROWS;
  return (
    <div
      ref={viewport}
      className="tree"
      role="tree"
      aria-label="Objects"
      aria-multiselectable
      aria-activedescendant={`${treeId}-${object.id}`}
      tabIndex={0}
      onKeyDown={onKeyDown}
      onScroll={({ currentTarget }) => setFirstInView(Math.floor(currentTarget.scrollTop / ROW_HEIGHT))}
    >
      <div style={{ height: rows.length * ROW_HEIGHT }}>
        {rows.flatMap((row, index) =>
          index === at || isNear(index) ? (
            <Item
              key={row.object.id}
              id={`${treeId}-${row.object.id}`}
              row={row}
              index={index}
              current={index === at}
              selected={selection.has(row.object)}
              onSelect={(asRange) => select(row, asRange)}
              loading={row.open && rows[index + 1]?.level !== row.level + 1}
              onPoint={() => moveTo(index)}
              onToggle={() => toggle(row.object.id)}
            />
          ) : (
            []
          ),
        )}
      </div>
    </div>
  );
}

interface ItemProps {
  id: string;
  row: TreeRow;
  index: number;
  current: boolean;
  selected: boolean;
  loading: boolean;
  onPoint(): void;
  onToggle(): void;
  onSelect(asRange: boolean): void;
}

function Item({
  id,
  row,
  index,
  current,
  selected,
  loading,
  onPoint,
  onToggle,
  onSelect,
}: ItemProps): ReactNode {
  const { object, level, open } = row;
  const Icon = CLASS_ICONS[object.class];
  const Chevron = open ? ChevronDown : ChevronRight;
  const opens = object.childCount > 0;
  return (
    // biome-ignore lint/a11y/useKeyWithClickEvents lint/a11y/useFocusableInteractive: the tree holds the focus and takes the keys
    <div
      id={id}
      role="treeitem"
      aria-level={level}
      aria-posinset={row.position}
      aria-setsize={row.siblings}
      aria-expanded={opens ? open : undefined}
      aria-selected={isSelectable(object) ? selected : undefined}
      data-current={current}
      style={{ top: index * ROW_HEIGHT, height: ROW_HEIGHT, paddingLeft: `${Math.min(level, 10) - 0.5}rem` }}
      onClick={({ target, shiftKey }) => {
        onPoint();
        if (target instanceof HTMLAnchorElement) return;
        if (shiftKey || (target as Element).closest('.tree-check')) onSelect(shiftKey);
        else if (opens) onToggle();
      }}
    >
      <span className="tree-chevron">
        {loading ? <LoaderCircle className="spin" /> : opens && <Chevron />}
      </span>
      {isSelectable(object) && (
        <span className="tree-check" title="Select (Space). With Shift, select a range">
          {selected ? <SquareCheck /> : <Square />}
        </span>
      )}
      <Icon />
      <Link className="item-link clip" to={`/objects/${object.id}`} tabIndex={-1}>
        {object.name}
      </Link>
      <small className="tree-count">{opens && formatCount(object.childCount)}</small>
      <small className="tree-detail clip">{object.address}</small>
      <small className="tree-detail clip">{object.platform && PLATFORM_NAMES[object.platform]}</small>
      <span className="tree-status">
        <State state={object.status} />
      </span>
    </div>
  );
}
