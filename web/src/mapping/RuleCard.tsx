import { ArrowRight, ChevronDown } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { Badge, Checkbox, DiagnosticList, Labelled, Menu, Select, TextInput } from '../components';
import { ExpressionEditor } from '../expressions/ExpressionEditor';
import type { StepSite } from '../expressions/site';
import { useText } from './messages';
import type { Entry, RuleEntry, RuleParts } from './model';

const firstMatches = 6;
const mostMatches = 300;

export function Matches({ name, entry }: { name: string; entry: Entry }) {
  const t = useText();
  const [most, setMost] = useState(firstMatches);
  const hidden = entry.matches.length - most;
  if (entry.problem) return <DiagnosticList diagnostics={[entry.problem]} />;
  return (
    <ul className="matches" aria-label={t('matchesOf', { name })}>
      {entry.matches.slice(0, most).map(({ from, to, clashes }, index) => (
        <li key={index} data-tone={clashes ? 'danger' : undefined}>
          <span className="source-path" title={from}>
            <bdi>{from}</bdi>
          </span>
          <ArrowRight />
          <span className="truncate" title={to}>
            {to}
          </span>
        </li>
      ))}
      {hidden > 0 && (
        <li>
          <button type="button" onClick={() => setMost(most + mostMatches)}>
            {t('more', { count: hidden })}
          </button>
        </li>
      )}
    </ul>
  );
}

interface RuleCardProps {
  name: string;
  rule: RuleEntry;
  site: StepSite;
  levels: readonly { value: string; label: string }[];
  buttons: ReactNode;
  onChange: (changes: Partial<RuleParts>) => void;
}

export function RuleCard({ name, rule, site, levels, buttons, onChange }: RuleCardProps) {
  const t = useText();
  const siteOf = (pattern: 'condition' | 'name') =>
    ({ ...site, language: 'flow', pattern, level: rule.level, isDeep: rule.isDeep }) as const;
  return (
    <div className="rule-card" role="group" aria-label={name}>
      <div className="row">
        <strong>{name}</strong>
        <Badge tone={rule.matches.length > 0 ? 'accent' : 'warning'}>
          {t('matches', { count: rule.matches.length })}
        </Badge>
        <span className="spacer" />
        <Checkbox label={t('deep')} checked={rule.isDeep} onChange={(isDeep) => onChange({ isDeep })} />
        {buttons}
      </div>
      <div className="rule-parts">
        <Labelled label={t('level')}>
          <Select value={rule.level} options={levels} onChange={(level) => onChange({ level })} />
        </Labelled>
        <Labelled label={t('regex')}>
          <TextInput
            className="mono"
            value={rule.regex}
            placeholder={t('regexExample')}
            onCommit={(regex) => onChange({ regex })}
          />
        </Labelled>
        <Labelled label={t('condition')} isGroup>
          <ExpressionEditor
            label={t('condition')}
            value={rule.condition}
            site={siteOf('condition')}
            onChange={(condition) => onChange({ condition })}
          />
        </Labelled>
        <Labelled label={t('nameAs')} isGroup>
          <div className="with-menu">
            <ExpressionEditor
              label={t('nameAs')}
              value={rule.name}
              placeholder="$$"
              site={siteOf('name')}
              onChange={(text) => onChange({ name: text })}
            />
            <Menu
              label={t('namings')}
              icon={<ChevronDown />}
              isIconOnly
              items={(['own', 'below', 'path'] as const).map((naming) => ({
                label: t(naming),
                onSelect: () => onChange({ name: rule.namings[naming] }),
              }))}
            />
          </div>
        </Labelled>
      </div>
      <Matches name={name} entry={rule} />
    </div>
  );
}
