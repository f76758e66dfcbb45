import { useState } from 'react';
import { dragItem, Popover, SearchBox } from '../../components';
import type { PopoverTrigger } from '../../components/Popover';
import { moveFocus } from '../../components/roving';
import { useLabel } from '../../i18n';
import { useFlow } from '../context';
import { useText } from '../messages';
import { lookOf } from './looks';

interface PaletteProps {
  /** Leaves out the steps that read nothing. */
  needsInput?: boolean;
  onPick: (operation: string) => void;
}

function StepChoices({ needsInput, onPick, close }: PaletteProps & { close: () => void }) {
  const t = useText();
  const label = useLabel();
  const [search, setSearch] = useState('');
  const has = (text: string) => text.toLowerCase().includes(search.toLowerCase());
  const offered = useFlow().palette.steps.filter((kind) => !needsInput || kind.mostInputs > 0);
  const named = offered.filter((kind) => has(label(kind.label)) || has(kind.operation));
  const kinds = named.length > 0 ? named : offered.filter((kind) => has(label(kind.about)));
  const pick = (operation: string) => {
    close();
    onPick(operation);
  };
  return (
    <div className="step-palette stack" onKeyDown={(event) => moveFocus(event, 'input, button', 'down')}>
      <SearchBox
        label={t('findStep')}
        value={search}
        onChange={setSearch}
        onKeyDown={(event) => {
          if (event.key !== 'Enter' || event.nativeEvent.isComposing || !kinds[0]) return;
          event.preventDefault();
          pick(kinds[0].operation);
        }}
      />
      {/* The palette would hide the place to drop on. It may go only once the drag has begun. */}
      <div className="step-palette-groups menu" onDragStart={() => setTimeout(close)}>
        {[...Map.groupBy(kinds, (kind) => label(kind.group))].map(([group, members]) => (
          <div key={group} role="group" aria-label={group}>
            <div className="menu-group">{group}</div>
            {members.map(({ operation, ...kind }) => (
              <button
                key={operation}
                type="button"
                title={label(kind.about)}
                data-tone={lookOf(operation).tone}
                onClick={() => pick(operation)}
                {...dragItem(`add ${operation}`)}
              >
                {lookOf(operation).icon}
                {label(kind.label)}
              </button>
            ))}
          </div>
        ))}
      </div>
      <p className="labelled-note">{t(kinds.length > 0 ? 'dragHelp' : 'noSuchStep')}</p>
    </div>
  );
}

export function StepPalette({ needsInput, onPick, ...trigger }: PaletteProps & PopoverTrigger) {
  return (
    <Popover {...trigger}>{(close) => <StepChoices needsInput={needsInput} onPick={onPick} close={close} />}</Popover>
  );
}
