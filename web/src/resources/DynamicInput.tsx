import { use } from 'react';
import { asText, getAt, isObject, type Json, parseJson } from '../api/json';
import { TextArea, TextInput } from '../components';
import { ExpressionEditor } from '../expressions/ExpressionEditor';
import { EditingContext } from './editing';

interface DynamicInputProps {
  label: string;
  value: Json | undefined;
  onChange: (value: Json | undefined) => void;
  /** The declared type of the value. Unless that is a string, text that is JSON is stored as JSON. */
  type?: string;
  /** An expression is stored as a string, and not inside an object. */
  isBare?: boolean;
  multiline?: boolean;
  placeholder?: string;
  isReadOnly?: boolean;
}

const isWrapped = (value: Json | undefined) => asText(getAt(value, ['type'])).toLowerCase() === 'expression';
const isExpression = (text: string) => text.startsWith('@') || text.includes('@{');

/** What was typed, as a value of a declared type if it is one. */
export function literalOf(text: string, type = 'string'): Json | undefined {
  if (text === '') return undefined;
  if (type === '' || /string$/i.test(type)) return text;
  try {
    return parseJson(text);
  } catch {
    return text;
  }
}

/** A setting that is either a plain value or a pipeline expression. */
export function DynamicInput({ label, value, onChange, type, isBare, isReadOnly, ...look }: DynamicInputProps) {
  const site = use(EditingContext)?.site;
  const text = asText(isWrapped(value) ? getAt(value, ['value']) : value);
  const wasBare = typeof value === 'string' && isExpression(value);
  const staysBare = isBare || wasBare || site?.kind === 'trigger' || site?.kind === 'linkedService';
  const wasStructured = Array.isArray(value) || (isObject(value) && !isWrapped(value));

  const change = (next: string) => {
    if (next === text) return;
    const literal = literalOf(next, wasStructured ? 'object' : type);
    onChange(
      typeof literal === 'string' && isExpression(next) && !staysBare ? { value: next, type: 'Expression' } : literal,
    );
  };

  if (site && !isReadOnly)
    return <ExpressionEditor label={label} value={text} onChange={change} site={site} {...look} />;
  const Input = look.multiline ? TextArea : TextInput;
  return (
    <Input aria-label={label} value={text} onChange={change} placeholder={look.placeholder} readOnly={isReadOnly} />
  );
}
