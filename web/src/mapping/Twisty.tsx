import { ChevronRight } from 'lucide-react';
import { useText } from './messages';

interface TwistyProps {
  name: string;
  depth: number;
  /** Nothing for a row with no children, which is only indented. */
  isOpen: boolean | undefined;
  onToggle: () => void;
  tabIndex?: number;
}

export function Twisty({ name, depth, isOpen, onToggle, tabIndex }: TwistyProps) {
  const t = useText();
  const style = { marginLeft: 14 * Math.min(depth, 12) };
  if (isOpen === undefined) return <span className="twisty" style={style} />;
  return (
    <button
      type="button"
      className="twisty"
      style={style}
      tabIndex={tabIndex}
      data-open={isOpen || undefined}
      aria-label={t(isOpen ? 'collapse' : 'expand', { name })}
      onClick={(event) => {
        event.stopPropagation();
        onToggle();
      }}
    >
      <ChevronRight />
    </button>
  );
}

export function toggled<Item>(set: ReadonlySet<Item>, item: Item): Set<Item> {
  const next = new Set(set);
  if (!next.delete(item)) next.add(item);
  return next;
}
