import { type Language, useLanguage } from './language';

function formatsOf(language: Language) {
  const numbers = new Intl.NumberFormat(language);
  const times = new Intl.DateTimeFormat(language, { dateStyle: 'medium', timeStyle: 'medium', hourCycle: 'h23' });
  const measure = (value: number, unit: string, maximumFractionDigits = 0) =>
    value.toLocaleString(language, { style: 'unit', unit, maximumFractionDigits });
  return {
    number: (value: number) => numbers.format(value),
    time: (instant: string | number | Date) => times.format(new Date(instant)),
    bytes(count: number): string {
      const units = ['byte', 'kilobyte', 'megabyte', 'gigabyte', 'terabyte'];
      const power = Math.min(units.length - 1, Math.floor(Math.log10(Math.max(count, 1)) / 3));
      if (power === 0) return count.toLocaleString(language, { style: 'unit', unit: 'byte', unitDisplay: 'long' });
      return measure(count / 1000 ** power, units[power] ?? 'byte', 1);
    },
    duration(milliseconds: number): string {
      if (milliseconds < 1000) return measure(milliseconds, 'millisecond');
      if (milliseconds < 60_000) return measure(milliseconds / 1000, 'second', 1);
      const seconds = Math.round(milliseconds / 1000);
      const minutes = Math.floor(seconds / 60);
      if (minutes < 60) return `${measure(minutes, 'minute')} ${measure(seconds % 60, 'second')}`;
      return `${measure(Math.floor(minutes / 60), 'hour')} ${measure(minutes % 60, 'minute')}`;
    },
  };
}

const formats = { en: formatsOf('en'), ja: formatsOf('ja') };

export function useFormat() {
  return formats[useLanguage()];
}
