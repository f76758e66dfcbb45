import { ArrowRight } from 'lucide-react';
import type { ReactNode } from 'react';
import { asText, getAt, type Json, type JsonPath } from '../api/json';
import { DiagnosticList, Select, TextInput } from '../components';
import type { CopyRowFacts } from './copyModel';
import { useText } from './messages';

interface CopyMappingRowProps {
  number: number;
  mapping: Json;
  facts: CopyRowFacts | undefined;
  types: readonly string[];
  buttons: ReactNode;
  onSet: (path: JsonPath, value: Json | undefined) => void;
}

/** Each side of a mapping names its column in one of three ways. */
export function sideOf(mapping: Json, side: 'source' | 'sink') {
  const key = ['name', 'path', 'ordinal'].find((each) => getAt(mapping, [side, each]) !== undefined) ?? 'name';
  return { key, text: asText(getAt(mapping, [side, key])) };
}

export function CopyMappingRow({ number, mapping, facts, types, buttons, onSet }: CopyMappingRowProps) {
  const t = useText();
  const source = sideOf(mapping, 'source');
  const sink = sideOf(mapping, 'sink');
  const note = facts?.problem
    ? undefined
    : facts?.isFound === false
      ? t('notFound')
      : facts?.takesOneItem && t('oneItem');
  const valueOf = (key: string, text: string) => (key === 'ordinal' && /^\d+$/.test(text) ? Number(text) : text);
  return (
    <>
      <div className="mapping-row copy-row">
        <TextInput
          className="mono"
          aria-label={t('sourceOf', { number })}
          title={source.text}
          value={source.text}
          onCommit={(text) => onSet(['source', source.key], valueOf(source.key, text))}
        />
        <ArrowRight />
        <TextInput
          aria-label={t('nameOf', { source: source.text })}
          aria-invalid={facts?.clashes}
          value={sink.text}
          onCommit={(text) => onSet(['sink', sink.key], valueOf(sink.key, text))}
        />
        <Select
          aria-label={t('typeOf', { name: sink.text })}
          value={asText(getAt(mapping, ['sink', 'type']))}
          options={[{ value: '', label: t('asItIs') }, ...types.map((value) => ({ value }))]}
          onChange={(type) => onSet(['sink', 'type'], type || undefined)}
        />
        {buttons}
      </div>
      {facts?.problem && <DiagnosticList diagnostics={[facts.problem]} />}
      {note && <p className="mapping-row-note">{note}</p>}
    </>
  );
}
