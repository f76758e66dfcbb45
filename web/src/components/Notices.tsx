import { X } from 'lucide-react';
import { create } from 'zustand';
import { diagnosticOf } from '../api/client';
import { IconButton } from './Button';
import { QuotedText } from './DiagnosticList';
import { Banner, type Tone } from './feedback';
import { useText } from './messages';

interface Notice {
  text: string;
  tone: Tone;
}

const useNotices = create<Notice[]>(() => []);

function dismiss(notice: Notice): void {
  useNotices.setState((notices) => notices.filter((other) => other !== notice), true);
}

/** Shows a line in the corner. A failure stays until it is closed, or later ones push it out. */
export function notify(text: string, tone: Tone = 'success'): void {
  const notice = { text, tone };
  useNotices.setState((notices) => [...notices.filter((other) => other.text !== text).slice(-2), notice], true);
  if (tone !== 'danger') setTimeout(() => dismiss(notice), 4000);
}

export function notifyFailure(failure: unknown): void {
  const { code, message, hint } = diagnosticOf(failure);
  notify(code === 'unreachable' ? useText.now(code) : [message, hint].filter(Boolean).join('\n'), 'danger');
}

export function Notices() {
  const t = useText();
  return (
    <div className="notices" aria-live="polite">
      {useNotices().map((notice) => (
        <Banner
          key={notice.text}
          tone={notice.tone}
          actions={
            notice.tone === 'danger' && <IconButton label={t('close')} icon={<X />} onClick={() => dismiss(notice)} />
          }
        >
          <QuotedText text={notice.text} />
        </Banner>
      ))}
    </div>
  );
}
