import { create } from 'zustand';

export type Language = 'en' | 'ja';

const storageKey = 'millrace.language';

function preferred(): Language {
  return (localStorage.getItem(storageKey) ?? navigator.language).startsWith('ja') ? 'ja' : 'en';
}

export const useLanguage = create<Language>(preferred);

export function setLanguage(language: Language): void {
  localStorage.setItem(storageKey, language);
  useLanguage.setState(language, true);
}
