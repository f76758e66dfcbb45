import './grid.css';
import {
  Binary,
  Braces,
  Brackets,
  Calendar,
  CircleQuestionMark,
  Clock,
  DecimalsArrowRight,
  Hash,
  type LucideIcon,
  ToggleLeft,
  Type,
} from 'lucide-react';
import type { Tone } from '../feedback';

const looks: [RegExp, LucideIcon, Tone][] = [
  [/\[\]$|^(array|list)\b/i, Brackets, 'violet'],
  [/^[([{]|^(struct|map|object|complex)\b/i, Braces, 'violet'],
  [/^(string|text|guid)/i, Type, 'success'],
  [/^(u?int|long|short|byte$|unsigned)/i, Hash, 'info'],
  [/^(decimal|double|float|single|number)/i, DecimalsArrowRight, 'info'],
  [/^bool/i, ToggleLeft, 'accent'],
  [/^(time|datetime|duration)/i, Clock, 'warning'],
  [/^date/i, Calendar, 'warning'],
  [/^binary/i, Binary, 'neutral'],
];

const lookOf = (type: string) => looks.find(([pattern]) => pattern.test(type));

export const isNumeric = (type = '') => lookOf(type)?.[2] === 'info';

/** For a type as a script spells it: `string`, `decimal(10,2)`, `(id as long)[]`. */
export function TypeIcon({ type }: { type: string }) {
  const [, Icon = CircleQuestionMark, tone = 'neutral'] = lookOf(type) ?? [];
  return (
    <span className="type-icon" data-tone={tone} title={type}>
      <Icon />
    </span>
  );
}
