import { useEffect, useEffectEvent, useRef, useState } from 'react';
import { useEchoed } from './useEchoed';

const pause = 80;

/** Text that is being typed. It is reported when typing pauses, when its editor goes, or by `report`. */
export function usePausedText(value: string, onChange: (text: string) => void) {
  const [reported, change] = useEchoed(value, onChange);
  const [typed, setTyped] = useState<string>();
  const unreported = useRef<string>(undefined);

  const report = () => {
    if (unreported.current !== undefined) change(unreported.current);
    unreported.current = undefined;
    setTyped(undefined);
  };
  const reportLatest = useEffectEvent(report);

  useEffect(() => {
    if (typed === undefined) return;
    const timer = setTimeout(() => reportLatest(), pause);
    return () => clearTimeout(timer);
  }, [typed]);
  useEffect(() => () => reportLatest(), []);

  const type = (text: string) => {
    unreported.current = text;
    setTyped(text);
  };
  return { text: typed ?? reported, type, report };
}
