import './monitor.css';
import {
  Ban,
  CalendarClock,
  CircleCheck,
  CircleDashed,
  CircleOff,
  CircleX,
  Clock,
  LoaderCircle,
  type LucideIcon,
  SkipForward,
  TimerOff,
} from 'lucide-react';
import { Badge, type Tone } from '../components';
import { useText } from './messages';

const looks = {
  Succeeded: ['success', CircleCheck],
  Failed: ['danger', CircleX],
  TimedOut: ['danger', TimerOff],
  InProgress: ['info', LoaderCircle],
  Running: ['info', LoaderCircle],
  Queued: ['neutral', Clock],
  Canceling: ['warning', LoaderCircle],
  Cancelled: ['warning', Ban],
  Skipped: ['neutral', SkipForward],
  Inactive: ['neutral', CircleOff],
  Due: ['violet', CalendarClock],
  Scheduled: ['neutral', CircleDashed],
} satisfies Record<string, [Tone, LucideIcon]>;

const isKnown = (status: string): status is keyof typeof looks => Object.hasOwn(looks, status);
const lookOf = (status: string) => looks[isKnown(status) ? status : 'Queued'];

export const toneOf = (status: string): Tone => lookOf(status)[0];

export function useStatusText(): (status: string) => string {
  const t = useText();
  return (status) => (isKnown(status) ? t(status) : status);
}

/** Without `isAlone`, the status is also written beside it. */
export function StatusIcon({ status, isAlone = false }: { status: string; isAlone?: boolean }) {
  const [tone, Icon] = lookOf(status);
  const name = useStatusText()(status);
  const naming = isAlone ? { role: 'img', 'aria-hidden': false, 'aria-label': name } : {};
  return <Icon className="status-icon" data-tone={tone} data-spins={Icon === LoaderCircle} {...naming} />;
}

export function StatusBadge({ status, count = 1 }: { status: string; count?: number }) {
  return (
    <Badge tone={toneOf(status)}>
      <StatusIcon status={status} />
      {useStatusText()(status)}
      {count > 1 && ` ×${count.toLocaleString()}`}
    </Badge>
  );
}
