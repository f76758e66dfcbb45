import { Labelled, TextInput } from '../components';
import { useText } from './messages';
import type { Family } from './model';
import type { Place } from './StoreBrowser';

interface PlaceInputsProps {
  family: Family;
  place: Place;
  onChange: (place: Place) => void;
}

/** The place that is browsed, as text, so that one which is not there yet can be typed. */
export function PlaceInputs({ family, place, onChange }: PlaceInputsProps) {
  const t = useText();
  const input = (part: Exclude<keyof Place, 'format'>, placeholder?: string) => (
    <Labelled key={part} label={t(part)}>
      <TextInput
        value={place[part]}
        placeholder={placeholder}
        onChange={(text) => onChange({ ...place, [part]: text })}
      />
    </Labelled>
  );
  if (family === 'files') return [input('folder', t('containerAndFolder')), input('file', t('wholeFolder'))];
  return family === 'database' ? [input('schema'), input('table')] : input('relativeUrl');
}
