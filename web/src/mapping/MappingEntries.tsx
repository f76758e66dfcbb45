import { ArrowRight } from 'lucide-react';
import { useMemo } from 'react';
import { DiagnosticList, TextArea, TextInput, TypeIcon } from '../components';
import type { StepSite } from '../expressions/site';
import { useText } from './messages';
import type { Mapping, MappingEdit } from './model';
import { OutputList, RowButtons } from './parts';
import { Matches, RuleCard } from './RuleCard';

interface MappingEntriesProps {
  mapping: Mapping;
  site: StepSite;
  onEdit: (edit: MappingEdit) => void;
}

export function MappingEntries({ mapping: { entries, fields }, site, onEdit }: MappingEntriesProps) {
  const t = useText();
  const levels = useMemo(
    () => [
      { value: '', label: t('wholeRow') },
      ...fields
        .filter((field, place) => field.reference && field.end > place + 1)
        .map((field) => ({ value: field.reference, label: field.path })),
    ],
    [fields, t],
  );

  // A document's root would begin every path.
  const root = fields[0]?.end === fields.length && `${fields[0].path}.`;

  const entryAt = (place: number) => {
    const entry = entries[place];
    if (!entry) return null;
    const number = entries.slice(0, place + 1).filter((other) => other.kind !== 'column').length;
    const name = entry.kind === 'column' ? entry.name : t('rule', { number });
    const buttons = (
      <RowButtons
        name={name}
        place={place}
        count={entries.length}
        onMove={(to) => onEdit({ action: 'move', entry: place, to })}
        onRemove={() => onEdit({ action: 'remove', entry: place })}
      />
    );
    if (entry.kind === 'rule') {
      return (
        <RuleCard
          key={entries.length}
          name={name}
          rule={entry}
          site={site}
          levels={levels}
          buttons={buttons}
          onChange={(changes) => onEdit({ action: 'changeRule', entry: place, changes })}
        />
      );
    }
    if (entry.kind === 'script') {
      return (
        <div className="rule-card" role="group" aria-label={name}>
          <div className="row">
            <TextArea
              className="mono"
              aria-label={t('entryScript', { number })}
              value={entry.text}
              onCommit={(text) => onEdit({ action: 'replace', entry: place, text })}
            />
            {buttons}
          </div>
          <Matches name={name} entry={entry} />
        </div>
      );
    }
    const [match] = entry.matches;
    const source = match?.from ?? entry.source;
    return (
      <>
        <div className="mapping-row">
          <TypeIcon type={match?.type ?? ''} />
          <span className="source-path" title={entry.source}>
            <bdi>{root && source.startsWith(root) ? source.slice(root.length) : source}</bdi>
          </span>
          <ArrowRight />
          <TextInput
            aria-label={t('nameOf', { source })}
            aria-invalid={match?.clashes}
            value={entry.name}
            onCommit={(text) => onEdit({ action: 'rename', entry: place, name: text })}
          />
          {buttons}
        </div>
        {entry.problem && <DiagnosticList diagnostics={[entry.problem]} />}
      </>
    );
  };

  return <OutputList count={entries.length}>{entryAt}</OutputList>;
}
