import type { ReactNode } from 'react';
import { NavLink, useLocation, useNavigate } from 'react-router';
import { type Option, Options } from './fields';

interface FilterProps {
  label: string;
  value: string;
  onChange(value: string): void;
  options: readonly Option[];
  /** The label of the empty value. */
  any?: string;
}

/** A drop-down filter for the `row` above a list. Keep its value in the address with `useParam`. */
export function Filter({ label, value, onChange, options, any = 'Any' }: FilterProps): ReactNode {
  return (
    <label className="filter">
      <span>{label}</span>
      <select value={value} onChange={(event) => onChange(event.target.value)}>
        <Options options={[{ value: '', label: any }, ...options]} />
      </select>
    </label>
  );
}

interface TabsProps {
  label: string;
  tabs: { to: string; label: string }[];
}

/** Tabs that are pages, each with its own address. */
export function Tabs({ label, tabs }: TabsProps): ReactNode {
  return (
    <nav className="tabs" aria-label={label}>
      {tabs.map((tab) => (
        <NavLink key={tab.to} to={tab.to} end>
          {tab.label}
        </NavLink>
      ))}
    </nav>
  );
}

/** For more tabs than one row holds. They stand beside the content where there is room, and are a drop-down on a phone. */
export function SideTabs({ children, ...tabs }: TabsProps & { children: ReactNode }): ReactNode {
  const { pathname } = useLocation();
  const navigate = useNavigate();
  return (
    <div className="side-tabs">
      <div className="stack">
        <Tabs {...tabs} />
        <select aria-label="Go to" value={pathname} onChange={({ target }) => navigate(target.value)}>
          <Options options={tabs.tabs.map(({ to, label }) => ({ value: to, label }))} />
        </select>
        <div className="stack">{children}</div>
      </div>
    </div>
  );
}
