import { Search } from 'lucide-react';
import { type ChangeEvent, type ComponentProps, createContext, type ReactNode, use, useId, useState } from 'react';
import { QuotedText } from './DiagnosticList';

/** What ties a control to the `Labelled` around it. */
const ControlContext = createContext<{ id?: string; 'aria-describedby'?: string; 'aria-invalid'?: boolean }>({});

interface LabelledProps {
  label: string;
  help?: ReactNode;
  error?: ReactNode;
  required?: boolean;
  /** For several controls, or one that is not from this file; each then needs an `aria-label`. */
  isGroup?: boolean;
  children: ReactNode;
}

/** A label above a control, and help or an error below it. */
export function Labelled({ label, help, error, required, isGroup, children }: LabelledProps) {
  const id = useId();
  const note = error || help;
  const control = { id, 'aria-describedby': note ? `${id}-note` : undefined, 'aria-invalid': Boolean(error) };
  return (
    <div className="labelled">
      <div className="labelled-label" data-required={required || undefined}>
        {isGroup ? label : <label htmlFor={id}>{label}</label>}
      </div>
      <ControlContext value={isGroup ? {} : control}>{children}</ControlContext>
      {note && (
        <div id={`${id}-note`} className="labelled-note" role={error ? 'alert' : undefined}>
          {typeof note === 'string' ? <QuotedText text={note} /> : note}
        </div>
      )}
    </div>
  );
}

interface TypingProps {
  value: string;
  /** At each key. */
  onChange?: (text: string) => void;
  /** On leaving the field, or Enter, if the text has changed. */
  onCommit?: (text: string) => void;
}

/** What is typed stays in the field until it is left, however late or tidied `value` comes back. */
function useTyping({ value, onChange, onCommit }: TypingProps) {
  const [typed, setTyped] = useState<string>();
  return {
    value: typed ?? value,
    onChange: ({ target }: ChangeEvent<{ value: string }>) => {
      setTyped(target.value);
      onChange?.(target.value);
    },
    onBlur: () => {
      if (typed !== undefined && (onChange || typed !== value)) onCommit?.(typed);
      setTyped(undefined);
    },
  };
}

type TextProps<Tag extends 'input' | 'textarea'> = TypingProps &
  Omit<ComponentProps<Tag>, keyof TypingProps | 'onBlur'>;

export function TextInput({ value, onChange, onCommit, onKeyDown, className = '', ...rest }: TextProps<'input'>) {
  const typing = useTyping({ value, onChange, onCommit });
  return (
    <input
      className={`input ${className}`}
      autoComplete="off"
      spellCheck={false}
      onKeyDown={(event) => {
        if (event.key === 'Enter' && !event.nativeEvent.isComposing) typing.onBlur();
        onKeyDown?.(event);
      }}
      {...use(ControlContext)}
      {...typing}
      {...rest}
    />
  );
}

export function TextArea({ value, onChange, onCommit, className = '', ...rest }: TextProps<'textarea'>) {
  const typing = useTyping({ value, onChange, onCommit });
  return (
    <textarea className={`input ${className}`} spellCheck={false} {...use(ControlContext)} {...typing} {...rest} />
  );
}

interface Option<Value extends string> {
  value: Value;
  label?: string;
}

interface ChoosingProps<Value extends string> {
  value: Value;
  options: readonly Option<Value>[];
  onChange: (value: Value) => void;
}

/** A value that is not among the options is shown too, so that it is never lost. */
export function Select<Value extends string>({
  value,
  options,
  onChange,
  className = '',
  ...rest
}: ChoosingProps<Value> & Omit<ComponentProps<'select'>, 'value' | 'onChange'>) {
  const shown: readonly Option<Value>[] = options.some((option) => option.value === value)
    ? options
    : [{ value }, ...options];
  return (
    <select
      className={`input ${className}`}
      value={value}
      onChange={(event) => onChange(event.target.value as Value)}
      {...use(ControlContext)}
      {...rest}
    >
      {shown.map((option) => (
        <option key={option.value} value={option.value}>
          {option.label ?? option.value}
        </option>
      ))}
    </select>
  );
}

/** A choice among a few, all in view. */
export function Segmented<Value extends string>(props: ChoosingProps<Value> & { label: string }) {
  return (
    <div className="segmented" role="group" aria-label={props.label}>
      {props.options.map(({ value, label }) => (
        <button key={value} type="button" aria-pressed={value === props.value} onClick={() => props.onChange(value)}>
          {label ?? value}
        </button>
      ))}
    </div>
  );
}

interface CheckboxProps extends Omit<ComponentProps<'input'>, 'onChange'> {
  label?: ReactNode;
  onChange: (checked: boolean) => void;
}

export function Checkbox({ label, onChange, ...rest }: CheckboxProps) {
  return (
    <label className="checkbox">
      <input type="checkbox" onChange={(event) => onChange(event.target.checked)} {...rest} />
      {label}
    </label>
  );
}

interface SearchBoxProps extends Omit<ComponentProps<'input'>, 'onChange'> {
  label: string;
  onChange: (text: string) => void;
}

export function SearchBox({ label, onChange, ...rest }: SearchBoxProps) {
  return (
    <div className="search-box">
      <Search />
      <input
        type="search"
        className="input"
        aria-label={label}
        placeholder={label}
        onChange={(event) => onChange(event.target.value)}
        {...rest}
      />
    </div>
  );
}
