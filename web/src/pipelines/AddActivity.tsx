import { Plus } from 'lucide-react';
import { Popover } from '../components';
import { moveFocus } from '../components/roving';
import { useLabel } from '../i18n';
import type { ActivityType } from './activities';
import { ActivityIcon } from './ActivityIcon';

interface AddActivityProps {
  label: string;
  types: readonly ActivityType[];
  isIconOnly?: boolean;
  onAdd: (type: ActivityType) => void;
}

/** A button, and every type of activity in columns. */
export function AddActivity({ types, onAdd, ...trigger }: AddActivityProps) {
  const labelOf = useLabel();
  const groups = Map.groupBy(types, ({ group }) => labelOf(group));
  return (
    <Popover role="menu" icon={<Plus />} {...trigger}>
      {(close) => (
        <div className="activity-menu" onKeyDown={(event) => moveFocus(event, 'button', 'down')}>
          {[...groups].map(([group, members]) => (
            <div key={group} className="menu" role="group" aria-label={group}>
              <div className="menu-group" aria-hidden>
                {group}
              </div>
              {members.map((type) => (
                <button
                  key={type.type}
                  type="button"
                  role="menuitem"
                  data-tone={type.tone}
                  onClick={() => {
                    close();
                    onAdd(type);
                  }}
                >
                  <ActivityIcon type={type} />
                  {labelOf(type.label)}
                </button>
              ))}
            </div>
          ))}
        </div>
      )}
    </Popover>
  );
}
