import type { ExpressionSite } from './site';

export interface ExpressionEditorProps {
  /** The accessible name. The caller shows the visible one. */
  label: string;
  value: string;
  /** Called when typing pauses and when the focus leaves, with the text as it stands, which may not parse. */
  onChange: (text: string) => void;
  site: ExpressionSite;
  multiline?: boolean;
  placeholder?: string;
  id?: string;
}

export function ExpressionEditor({ label, value, onChange, placeholder, id }: ExpressionEditorProps) {
  return (
    <input
      id={id}
      aria-label={label}
      value={value}
      placeholder={placeholder}
      onChange={(event) => {
        onChange(event.target.value);
      }}
    />
  );
}
