import { Check } from 'lucide-react';
import { Fragment, type ReactNode } from 'react';
import { Popover, type PopoverTrigger } from './Popover';
import { moveFocus } from './roving';

export interface MenuItem {
  label: string;
  icon?: ReactNode;
  /** A heading, shown where it differs from that of the item before. */
  group?: string;
  /** If set, the item is one of a choice. */
  isChecked?: boolean;
  isDisabled?: boolean;
  isDanger?: boolean;
  onSelect: () => void;
}

export function Menu({ items, ...trigger }: PopoverTrigger & { items: readonly MenuItem[] }) {
  return (
    <Popover role="menu" {...trigger}>
      {(close) => (
        <div className="menu" onKeyDown={(event) => moveFocus(event, 'button:enabled', 'down')}>
          {items.map((item, index) => (
            <Fragment key={index}>
              {item.group !== items[index - 1]?.group && (
                <div className="menu-group" aria-hidden>
                  {item.group}
                </div>
              )}
              <button
                type="button"
                role={item.isChecked === undefined ? 'menuitem' : 'menuitemradio'}
                aria-checked={item.isChecked}
                data-danger={item.isDanger}
                disabled={item.isDisabled}
                onClick={() => {
                  close();
                  item.onSelect();
                }}
              >
                {item.icon}
                <span className="spacer">{item.label}</span>
                {item.isChecked && <Check />}
              </button>
            </Fragment>
          ))}
        </div>
      )}
    </Popover>
  );
}
