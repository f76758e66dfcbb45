import { QuotedText } from '../../components';
import { type Label, useLanguage } from '../../i18n';

/** Unlike a label, help that lacks the page's language is left out. */
export function useHelp(help: Label) {
  const language = useLanguage();
  const text = typeof help === 'string' ? help : help[language];
  return text ? <QuotedText text={text} /> : undefined;
}
