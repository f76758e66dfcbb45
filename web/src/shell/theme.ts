import { create } from 'zustand';

export const themes = ['system', 'light', 'dark'] as const;
export type Theme = (typeof themes)[number];

const storageKey = 'millrace.theme';

export const useTheme = create<Theme>(
  () => themes.find((theme) => theme === localStorage.getItem(storageKey)) ?? 'system',
);

export function setTheme(theme: Theme): void {
  localStorage.setItem(storageKey, theme);
  useTheme.setState(theme, true);
}
