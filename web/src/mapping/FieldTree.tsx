import { Check, Minus } from 'lucide-react';
import { type KeyboardEvent, type ReactNode, useId, useMemo, useState } from 'react';
import { IconButton, SearchBox, TypeIcon } from '../components';
import { useText } from './messages';
import type { InputField } from './model';
import { toggled, Twisty } from './Twisty';
import { VirtualList } from './VirtualList';

export interface FieldAction {
  label: string;
  icon: ReactNode;
  onSelect: () => void;
}

interface FieldTreeProps {
  fields: readonly InputField[];
  onTick: (field: number, isWanted: boolean) => void;
  actionsOf?: (field: InputField, place: number) => FieldAction[];
}

/** A search shows the fields that it finds, with those around them, however the tree is folded. */
function shownPlaces(fields: readonly InputField[], folded: ReadonlySet<string>, search: string): number[] {
  const wanted = search.trim().toLowerCase();
  const places: number[] = [];
  let nextFound = -1;
  for (let place = 0, field = fields[0]; field; field = fields[place]) {
    while (
      wanted &&
      nextFound < fields.length &&
      (nextFound < place || !fields[nextFound]?.path.toLowerCase().includes(wanted))
    )
      nextFound++;
    const isShown = !wanted || nextFound < field.end;
    if (isShown) places.push(place);
    place = isShown && (wanted || !folded.has(field.path)) ? place + 1 : field.end;
  }
  return places;
}

const ticks = { none: undefined, some: <Minus />, all: <Check /> };

export function FieldTree({ fields, onTick, actionsOf }: FieldTreeProps) {
  const t = useText();
  const id = useId();
  const [search, setSearch] = useState('');
  const [folded, setFolded] = useState<ReadonlySet<string>>(new Set());
  const [activePlace, setActivePlace] = useState(0);
  const [revealed, setRevealed] = useState<number>();
  const places = useMemo(() => shownPlaces(fields, folded, search), [fields, folded, search]);
  const active = Math.max(0, places.indexOf(activePlace));

  const isOpen = (field: InputField, place: number) =>
    field.end > place + 1 ? search.trim() !== '' || !folded.has(field.path) : undefined;
  const fold = (field: InputField) => setFolded(toggled(folded, field.path));
  const goTo = (row: number) => {
    const within = Math.max(0, Math.min(row, places.length - 1));
    setActivePlace(places[within] ?? 0);
    setRevealed(within);
  };

  const onKeyDown = (event: KeyboardEvent) => {
    const place = places[active] ?? 0;
    const field = fields[place];
    if (!field || event.target !== event.currentTarget) return;
    const toParent = () => goTo(places.findLastIndex((other) => other < place && (fields[other]?.end ?? 0) > place));
    const actions: Record<string, (() => void) | undefined> = {
      ArrowDown: () => goTo(active + 1),
      ArrowUp: () => goTo(active - 1),
      PageDown: () => goTo(active + 10),
      PageUp: () => goTo(active - 10),
      Home: () => goTo(0),
      End: () => goTo(places.length),
      ArrowRight: () => (isOpen(field, place) === false ? fold(field) : goTo(active + 1)),
      ArrowLeft: () => (isOpen(field, place) ? fold(field) : field.depth > 0 && toParent()),
      ' ': () => onTick(place, field.mapped !== 'all'),
    };
    if (!actions[event.key]) return;
    event.preventDefault();
    actions[event.key]?.();
  };

  const rowAt = (row: number) => {
    const place = places[row] ?? 0;
    const field = fields[place];
    if (!field) return null;
    const open = isOpen(field, place);
    return (
      <div
        id={`${id}-${row}`}
        role="treeitem"
        className="field-row"
        aria-label={field.path}
        aria-description={[field.type, field.isUnrolled && t('unrolled'), field.sample].filter(Boolean).join(', ')}
        aria-level={field.depth + 1}
        aria-expanded={open}
        aria-checked={field.mapped === 'some' ? 'mixed' : field.mapped === 'all'}
        data-active={row === active || undefined}
        onClick={() => {
          setActivePlace(place);
          onTick(place, field.mapped !== 'all');
        }}
      >
        <Twisty name={field.path} depth={field.depth} isOpen={open} onToggle={() => fold(field)} tabIndex={-1} />
        <span className="field-tick">{ticks[field.mapped]}</span>
        <TypeIcon type={field.type} />
        <span className="field-name truncate" title={`${field.path}\n${field.type}`}>
          {field.name}
        </span>
        {field.isUnrolled && <span className="badge" data-tone="violet" data-text={t('unrolled')} />}
        <span className="field-sample truncate" data-text={field.sample} />
        <span className="field-actions" onClick={(event) => event.stopPropagation()}>
          {actionsOf?.(field, place).map(({ label, icon, onSelect }) => (
            <IconButton key={label} label={label} icon={icon} tabIndex={row === active ? 0 : -1} onClick={onSelect} />
          ))}
        </span>
      </div>
    );
  };

  return (
    <>
      <div className="mapping-pane-title">
        <h3>{t('input')}</h3>
        <SearchBox label={t('findField')} value={search} onChange={setSearch} />
      </div>
      {places.length === 0 ? (
        <p className="mapping-note muted">{t('noMatch')}</p>
      ) : (
        <VirtualList
          role="tree"
          aria-label={t('inputFields')}
          aria-multiselectable
          aria-activedescendant={`${id}-${active}`}
          tabIndex={0}
          count={places.length}
          rowHeight={26}
          revealed={revealed}
          onKeyDown={onKeyDown}
        >
          {rowAt}
        </VirtualList>
      )}
    </>
  );
}
