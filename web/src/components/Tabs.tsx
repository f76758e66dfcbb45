import { type ReactNode, useId } from 'react';
import { moveFocus } from './roving';

export interface Tab<Id extends string = string> {
  id: Id;
  label: string;
  icon?: ReactNode;
  badge?: ReactNode;
}

interface TabsProps<Id extends string> {
  label: string;
  tabs: readonly Tab<Id>[];
  selected: Id;
  onSelect: (id: Id) => void;
  /** At the far end of the tabs' bar. */
  actions?: ReactNode;
  /** What the selected tab shows. */
  children: ReactNode;
}

export function Tabs<Id extends string>({ label, tabs, selected, onSelect, actions, children }: TabsProps<Id>) {
  const prefix = useId();
  return (
    <div className="fill">
      <div className="tabs-bar">
        <div role="tablist" aria-label={label} onKeyDown={(event) => moveFocus(event, '[role=tab]', 'across')?.click()}>
          {tabs.map((tab) => (
            <button
              key={tab.id}
              id={prefix + tab.id}
              type="button"
              role="tab"
              aria-selected={tab.id === selected}
              tabIndex={tab.id === selected ? 0 : -1}
              onClick={() => onSelect(tab.id)}
            >
              {tab.icon}
              {tab.label}
              {tab.badge}
            </button>
          ))}
        </div>
        {actions && <div className="row">{actions}</div>}
      </div>
      <div className="tabs-panel fill" role="tabpanel" aria-labelledby={prefix + selected} tabIndex={0}>
        {children}
      </div>
    </div>
  );
}
