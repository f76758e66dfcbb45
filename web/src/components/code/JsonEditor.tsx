import { json } from '@codemirror/lang-json';
import { useMemo, useState } from 'react';
import { diagnosticOf } from '../../api/client';
import { isObject, type Json, parseJson, stringifyJson } from '../../api/json';
import { Banner } from '../feedback';
import { useText } from '../messages';
import { CodeEditor, type CodeEditorProps } from './CodeEditor';

interface JsonEditorProps extends Pick<CodeEditorProps, 'label' | 'variant' | 'placeholder'> {
  value: Json | undefined;
  /** Called only while the text is JSON, or empty. Without it the text is read-only. */
  onChange?: (value: Json | undefined) => void;
  needsObject?: boolean;
}

const language = json();
const textOf = (value: Json | undefined) => (value === undefined ? '' : stringifyJson(value, 2));

export function JsonEditor({ value, onChange, needsObject, ...rest }: JsonEditorProps) {
  const t = useText();
  const tidy = useMemo(() => textOf(value), [value]);
  // What was typed is shown for as long as the value is the one that it led to.
  const [typed, setTyped] = useState<{ text: string; tidy: string; problem?: string }>();
  const current = typed?.tidy === tidy ? typed : undefined;

  const change = (text: string) => {
    let parsed: Json | undefined;
    try {
      parsed = text.trim() === '' ? undefined : parseJson(text);
    } catch (failure) {
      return setTyped({ text, tidy, problem: t('notJson', { cause: diagnosticOf(failure).message }) });
    }
    if (needsObject && !isObject(parsed)) return setTyped({ text, tidy, problem: t('notObject') });
    setTyped({ text, tidy: textOf(parsed) });
    onChange?.(parsed);
  };

  return (
    <div className={rest.variant === 'page' ? 'fill' : undefined}>
      <CodeEditor {...rest} value={current?.text ?? tidy} onChange={onChange && change} extensions={language} />
      {current?.problem && <Banner tone="warning">{current.problem}</Banner>}
    </div>
  );
}
