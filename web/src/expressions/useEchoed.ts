import { useEffect, useRef, useState } from 'react';

/**
 * A text whose changes come back as `value` only after the server has stored them. Meanwhile the latest change is shown.
 * Any other new `value`, such as that of an undo, takes its place.
 */
export function useEchoed(value: string, onChange: (text: string) => void) {
  const [shown, setShown] = useState<string>();
  const unechoed = useRef<string[]>([]);

  useEffect(() => {
    const echo = unechoed.current.lastIndexOf(value.trim());
    unechoed.current = echo < 0 ? [] : unechoed.current.slice(echo + 1);
    if (echo < 0) setShown(undefined);
  }, [value]);

  const change = (text: string) => {
    unechoed.current.push(text.trim());
    setShown(text);
    onChange(text);
  };
  return [shown ?? value, change] as const;
}
