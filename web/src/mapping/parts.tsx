import { ArrowDown, ArrowUp, Eraser, ListTree, Wand, X } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { Banner, Button, IconButton, QuotedText } from '../components';
import { useLanguage } from '../i18n';
import { useText } from './messages';
import type { Clash } from './model';
import { VirtualList } from './VirtualList';

export function ClashBanner({ clashes, onFix }: { clashes: readonly Clash[]; onFix: () => void }) {
  const t = useText();
  const language = useLanguage();
  const [first] = clashes;
  if (!first) return null;
  const sources = new Intl.ListFormat(language).format(first.sources.slice(0, 4).map((source) => `\`${source}\``));
  return (
    <Banner
      tone="danger"
      actions={
        <Button icon={<Wand />} onClick={onFix}>
          {t('fixClashes')}
        </Button>
      }
    >
      <QuotedText text={t('clash', { sources, name: first.name })} />{' '}
      {clashes.length > 1 && t('moreClashes', { count: clashes.length - 1 })}
    </Banner>
  );
}

interface RowButtonsProps {
  name: string;
  place: number;
  count: number;
  onMove: (to: number) => void;
  onRemove: () => void;
}

export function RowButtons({ name, place, count, onMove, onRemove }: RowButtonsProps) {
  const t = useText();
  return (
    <span className="row-buttons">
      <IconButton
        label={t('moveUp', { name })}
        icon={<ArrowUp />}
        disabled={place === 0}
        onClick={() => onMove(place - 1)}
      />
      <IconButton
        label={t('moveDown', { name })}
        icon={<ArrowDown />}
        disabled={place === count - 1}
        onClick={() => onMove(place + 1)}
      />
      <IconButton label={t('remove', { name })} icon={<X />} onClick={onRemove} />
    </span>
  );
}

export function moveItem<Item>(items: Item[], from: number, to: number): void {
  items.splice(to, 0, ...items.splice(from, 1));
}

interface OutputTitleProps {
  /** Nothing if it is not known. */
  columns: number | undefined;
  /** Each is left out where it cannot be done. */
  onAllLeaves?: () => void;
  onClear?: () => void;
  /** Another button. */
  children: ReactNode;
}

export function OutputTitle({ columns, onAllLeaves, onClear, children }: OutputTitleProps) {
  const t = useText();
  return (
    <div className="mapping-pane-title">
      <h3 className="spacer">{columns === undefined ? t('output') : t('columns', { count: columns })}</h3>
      <Button
        variant={onAllLeaves && 'primary'}
        icon={<ListTree />}
        title={t('allLeavesHelp')}
        disabled={!onAllLeaves}
        onClick={onAllLeaves}
      >
        {t('allLeaves')}
      </Button>
      {children}
      <IconButton label={t('clear')} icon={<Eraser />} disabled={!onClear} onClick={onClear} />
    </div>
  );
}

/** Scrolls to an entry that is added by itself. */
export function OutputList({ count, children }: { count: number; children: (index: number) => ReactNode }) {
  const t = useText();
  const [seen, setSeen] = useState<{ count: number; added?: number }>({ count });
  if (seen.count !== count) setSeen({ count, added: count === seen.count + 1 ? count - 1 : undefined });
  return (
    <VirtualList
      role="list"
      rowRole="listitem"
      aria-label={t('outputColumns')}
      count={count}
      rowHeight={32}
      revealed={seen.added}
    >
      {children}
    </VirtualList>
  );
}
