import { ChevronRight } from 'lucide-react';
import type { JsonPath } from '../api/json';
import { useLabel } from '../i18n';
import { StatusIcon } from '../monitor/Status';
import { type ActivityType, type Body, nameOf, typeOf } from './activities';
import { ActivityIcon } from './ActivityIcon';
import { useText } from './messages';
import type { ActivityState } from './states';

interface BodiesProps {
  container: string;
  bodies: readonly Body[];
  types: readonly ActivityType[];
  states: ReadonlyMap<string, ActivityState>;
  onOpen: (path: JsonPath) => void;
}

const mostShown = 3;
const lineHeight = 20;

/** As pipelines.css draws them. */
export function heightOfBodies(bodies: readonly Body[]): number {
  const lines = ({ activities }: Body) => 1 + Math.min(activities.length, mostShown);
  return bodies.reduce((height, body) => height + lineHeight * lines(body) + 12, 0);
}

/** What a container holds, on its card: a button for each list, with its first activities and how they stand. */
export function Bodies({ container, bodies, types, states, onOpen }: BodiesProps) {
  const t = useText();
  const labelOf = useLabel();
  return bodies.map(({ label, path, activities }) => (
    <button
      key={path.join()}
      type="button"
      className="container-body nopan"
      onClick={(event) => {
        event.stopPropagation();
        onOpen(path);
      }}
    >
      <span className="muted">
        <span className="visually-hidden">{t('openBody', { body: labelOf(label), name: container })}</span>
        <span className="truncate spacer" aria-hidden>
          {labelOf(label)}
        </span>
        {activities.length}
        <ChevronRight />
      </span>
      {activities.slice(0, mostShown).map((activity, index) => {
        const state = states.get(nameOf(activity));
        return (
          <span key={index}>
            <ActivityIcon type={typeOf(types, activity)} />
            <span className="truncate spacer">{nameOf(activity)}</span>
            {state && <StatusIcon status={state.status} isAlone />}
          </span>
        );
      })}
    </button>
  ));
}
