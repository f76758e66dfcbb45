export { useFormat } from './format';
export { type Language, setLanguage, useLanguage } from './language';
export { defineMessages, type Label, type Translate, useLabel } from './messages';
