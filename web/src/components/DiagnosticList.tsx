import { CircleAlert, TriangleAlert } from 'lucide-react';
import type { Diagnostic } from '../api/types';
import { useText } from './messages';

/** Shows what a message has between backticks as code. */
export function QuotedText({ text }: { text: string }) {
  return text.split(/`([^`]*)`/).map((part, index) => (index % 2 === 1 ? <code key={index}>{part}</code> : part));
}

function Entry({ diagnostic }: { diagnostic: Diagnostic }) {
  const t = useText();
  const { severity, code, message, notes = [], hint, file, line } = diagnostic;
  const Icon = severity === 'error' ? CircleAlert : TriangleAlert;
  const place = [file?.split('/').slice(-2).join('/'), line && t('line', { line: String(line) })].filter(Boolean);
  return (
    <>
      <Icon role="img" aria-hidden={false} aria-label={t(severity)} />
      <span className="diagnostic-text">
        <span>
          <QuotedText text={code === 'unreachable' ? t('unreachable') : message} />
        </span>
        {[...notes, ...(hint ? [hint] : [])].map((note, index) => (
          <span key={index} className="muted">
            <QuotedText text={note} />
          </span>
        ))}
        {place.length > 0 && <span className="diagnostic-place">{place.join(' · ')}</span>}
      </span>
    </>
  );
}

interface DiagnosticListProps<Item> {
  diagnostics: readonly Item[];
  /** Makes each a button. */
  onSelect?: (diagnostic: Item) => void;
}

export function DiagnosticList<Item extends Diagnostic>({ diagnostics, onSelect }: DiagnosticListProps<Item>) {
  if (diagnostics.length === 0) return null;
  return (
    <ul className="diagnostics">
      {diagnostics.map((diagnostic, index) => (
        <li key={index} data-tone={diagnostic.severity === 'error' ? 'danger' : 'warning'}>
          {onSelect ? (
            <button type="button" className="diagnostic" onClick={() => onSelect(diagnostic)}>
              <Entry diagnostic={diagnostic} />
            </button>
          ) : (
            <div className="diagnostic">
              <Entry diagnostic={diagnostic} />
            </div>
          )}
        </li>
      ))}
    </ul>
  );
}
